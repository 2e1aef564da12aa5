import { once } from "node:events";
import { createServer } from "node:http";

const servers = [];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

/**
 * An EC2 endpoint on loopback. `answer(request)` gives the console's text or `{ status, code }` for an error.
 * Other calls go on to `upstream`.
 */
export async function startConsoleStub(answer, upstream = undefined) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = Buffer.concat(await incoming.toArray()).toString();
    const request = {
      ...Object.fromEntries(new URLSearchParams(body)),
      authorization: incoming.headers.authorization,
    } as any;
    requests.push(request);
    if (request.Action !== "GetConsoleOutput") {
      const headers = { authorization: request.authorization ?? "", "content-type": incoming.headers["content-type"] };
      const reply = await fetch(upstream, { method: "POST", headers, body });
      return response.writeHead(reply.status).end(await reply.text());
    }
    const reply = await answer(request);
    if (typeof reply !== "string") {
      const error = `<Response><Errors><Error><Code>${reply.code}</Code><Message>from the stub</Message></Error></Errors></Response>`;
      return response.writeHead(reply.status).end(error);
    }
    const output = Buffer.from(reply.replaceAll("\n", "\r\n"))
      .subarray(-64 * 1024)
      .toString("base64");
    response.end(`<GetConsoleOutputResponse><output>${output}</output></GetConsoleOutputResponse>`);
  });
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${(server.address() as any).port}`, requests };
}

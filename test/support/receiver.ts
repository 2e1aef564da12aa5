import { once } from "node:events";
import { createServer } from "node:http";

const servers = [];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

/**
 * A webhook receiver on loopback that records its requests. `respond(response, request, count)` answers each one,
 * with 200 unless told otherwise. The URL's path stands for the secret in a real one.
 */
export async function startReceiver(respond: any = (response) => response.end(), create = createServer) {
  const requests = [];
  const server = create(async (incoming, response) => {
    const text = Buffer.concat(await incoming.toArray()).toString();
    const { method, url, headers } = incoming;
    requests.push({ method, url, headers, text, body: text && JSON.parse(text), time: Date.now() });
    respond(response, requests.at(-1), requests.length);
  });
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as any;
  return {
    server,
    port,
    url: `http://127.0.0.1:${port}/hooks/s3cr3t-path`,
    requests,
    /** The bodies received since the last call. */
    take: () => requests.splice(0).map(({ body }) => body),
  };
}

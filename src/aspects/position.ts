import * as path from "node:path";
import { fileURLToPath } from "node:url";
import type { IConstruct } from "../framework";
import { packagePath } from "../package-path";
import type { Place } from "../policy/finding";

const FRAME = /^\s+at (?:.*? \()?(.+):(\d+):\d+\)?$/gm;

/** Where the user's code made the construct at `constructPath`, or the nearest one above it that knows. */
export function positionOf(root: IConstruct, constructPath: string): Place {
  let place: Place = {};
  let construct: IConstruct | undefined = root;
  for (const id of constructPath.split("/")) {
    construct = construct?.node.tryFindChild(id);
    const trace = (construct as { creation?: { stack?: string } } | undefined)?.creation?.stack;
    place = firstUserFrame(trace ?? "") ?? place;
  }
  return place;
}

function firstUserFrame(trace: string): Place | undefined {
  for (const [, location = "", line] of trace.matchAll(FRAME)) {
    const file = location.startsWith("file:") ? fileURLToPath(location) : location;
    const isOurs = ["src", "dist"].some((folder) => file.startsWith(packagePath(folder) + path.sep));
    if (path.isAbsolute(file) && !isOurs && !file.includes("node_modules")) return { file, line: Number(line) };
  }
  return undefined;
}

// Both compressors are plain JavaScript and are bundled, so their output is the same on every machine.
import { gzipSync } from "fflate";

// The package's own types are for ES modules only.
const lzma: { compress(data: Uint8Array, level: number): Uint8Array } = require("lzma1");

const BASE85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";

/** Many instances often share one large file. */
const lzmaCache = new Map<string, string>();

/** LZMA in Python's base85: together they fit about a fifth more than gzip in base64. */
export function lzmaBase85(text: string): string {
  let encoded = lzmaCache.get(text);
  if (encoded === undefined) lzmaCache.set(text, (encoded = base85(lzma.compress(Buffer.from(text), 4))));
  return encoded;
}

export function gzipBase64(text: string): string {
  return Buffer.from(gzipSync(Buffer.from(text), { level: 9, mtime: 0 })).toString("base64");
}

function base85(bytes: Uint8Array): string {
  const padding = -bytes.length & 3;
  const padded = Buffer.concat([bytes, Buffer.alloc(padding)]);
  let text = "";
  for (let offset = 0; offset < padded.length; offset += 4) {
    const word = padded.readUInt32BE(offset);
    for (let power = 4; power >= 0; power--) text += BASE85.charAt(Math.floor(word / 85 ** power) % 85);
  }
  return text.slice(0, text.length - padding);
}

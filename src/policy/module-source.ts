import { existsSync, readdirSync, realpathSync } from "node:fs";
import * as path from "node:path";
import { blocks } from "../terraform/config";
import { CONFIGURATION_FILE, readText } from "./source-file";

export function configurationFiles(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => CONFIGURATION_FILE.test(entry.name) && !entry.isDirectory())
    .map((entry) => {
      // A file that is linked into several modules goes by one name, so that it is reported once.
      const file = folder + path.sep + entry.name;
      return entry.isSymbolicLink() && existsSync(file) ? realpathSync.native(file) : file;
    })
    .sort();
}

export function isLocal(source: string): boolean {
  return /^\.\.?([\\/]|$)/.test(source) || path.isAbsolute(source);
}

/**
 * Where `terraform init` put the remote module that `root` calls as `key`, such as "vpc.subnets".
 * @throws if it has not fetched that source there
 */
export function fetchedFolder(root: string, key: string, source: string): string {
  const manifest = path.resolve(root, process.env.TF_DATA_DIR ?? ".terraform", "modules", "modules.json");
  const records = existsSync(manifest) ? blocks(JSON.parse(readText(manifest)).Modules) : [];
  const record = records.find(({ Key }) => Key === key);
  // Terraform records a source in full: with the registry's host, or a shorthand spelled out as a URL.
  const words = (text: string): string[] => text.toLowerCase().match(/[a-z\d]+/g) ?? [];
  const recorded = new Set(words(String(record?.Source)));
  if (!record || !words(source).every((word) => recorded.has(word))) {
    throw new Error("terraform init has not fetched it");
  }
  return path.resolve(root, String(record.Dir));
}

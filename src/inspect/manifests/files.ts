/* From the paths that were given to the text of each file. */

import { createReadStream, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileText } from "../../api/file-text.ts";
import { fileErrorMessage, UserError } from "../../telemetry/errors.ts";
import { MAX_FILE_SIZE, MIB, UnreadableError } from "./limits.ts";

export const STANDARD_INPUT = "-";
const MANIFEST = /\.(ya?ml|json)$/i;

/** A file that is reached twice, as through a link, is listed once. */
export function filesUnder(paths: readonly string[]): string[] {
  const seen = new Set<string>();
  const files = paths.flatMap((path) => {
    if (path === STANDARD_INPUT) return path;
    try {
      statSync(path);
    } catch (cause) {
      throw new UserError(`cannot read ${path}: ${fileErrorMessage(cause)}`);
    }
    return expand(path, seen, true);
  });
  if (files.length === 0) throw new UserError(`there is no .yaml, .yml or .json file in ${paths.join(", ")}`);
  return [...new Set(files)];
}

function expand(path: string, seen: Set<string>, wasNamed: boolean): string[] {
  try {
    const stats = statSync(path);
    if (!stats.isFile() && !stats.isDirectory()) return wasNamed ? [path] : [];
    if (stats.isFile() && !wasNamed && !MANIFEST.test(path)) return [];
    const real = realpathSync(path);
    if (seen.has(real)) return [];
    seen.add(real);
    if (stats.isFile()) return [path];
    return readdirSync(path)
      .filter((name) => !name.startsWith(".") && name !== "node_modules")
      .sort()
      .flatMap((name) => expand(join(path, name), seen, false));
  } catch {
    // Reading the path will fail too, and that failure is reported with the other problems.
    return [path];
  }
}

export async function textOfFile(path: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === STANDARD_INPUT ? process.stdin : createReadStream(path)) {
      size += chunk.length;
      if (size > MAX_FILE_SIZE) break;
      chunks.push(chunk);
    }
  } catch (cause) {
    throw new UnreadableError("NotReadable", `cannot be read: ${fileErrorMessage(cause)}`);
  }
  if (size > MAX_FILE_SIZE)
    throw new UnreadableError("TooLarge", `is larger than ${MAX_FILE_SIZE / MIB} MiB; split it`);
  const text = fileText(Buffer.concat(chunks));
  if (text.includes("\0")) throw new UnreadableError("NotText", "is not text in UTF-8 or UTF-16");
  return text;
}

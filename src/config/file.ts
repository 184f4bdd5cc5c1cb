import { readFileSync } from "node:fs";
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { isFields } from "../api/lenient.ts";
import { errorMessage, fileErrorMessage, UserError } from "../telemetry/errors.ts";
import { nearestKey } from "./keys.ts";
import { type ConfigFile, configFile } from "./schema/index.ts";

interface Fault {
  readonly path: readonly PropertyKey[];
  readonly message: string;
}

/** Changes what a file has before that is checked. */
type Edit = (content: unknown) => unknown;

const unchanged: Edit = (content) => content;

/** Returns the defaults if there is no path. */
export function loadConfigFile(path: string | undefined, edit = unchanged): ConfigFile {
  if (path === undefined) return parseConfigFile("", "the configuration", edit);
  try {
    return parseConfigFile(readFileSync(path, "utf8"), path, edit);
  } catch (cause) {
    if (cause instanceof UserError) throw cause;
    throw new UserError(`cannot read the configuration file ${path}: ${fileErrorMessage(cause)}`);
  }
}

export interface WrittenConfig {
  readonly file: ConfigFile;
  /** The same as it was written, with no defaults. */
  readonly content: unknown;
}

export function loadConfigFileAsWritten(path: string | undefined): WrittenConfig {
  let content: unknown;
  const file = loadConfigFile(path, (written) => {
    content = written;
    return written;
  });
  return { file, content };
}

/** Reports all errors at once, each with its line number. */
export function parseConfigFile(text: string, name: string, edit = unchanged): ConfigFile {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const located = (offset: number, message: string): string =>
    `${name}:${lineCounter.linePos(offset).line}: ${message}`;
  if (document.errors.length > 0) {
    throw new UserError(document.errors.map(({ pos, message }) => located(pos[0], message)).join("\n"));
  }
  const content = edit(contentOf(document, name));
  const parsed = configFile.safeParse(content);
  if (parsed.success) return parsed.data;
  throw errorOf(parsed.error, ({ path, message }) =>
    located(offsetOf(document, path), `${path.join(".") || "the file"}: ${message}`),
  );
}

export function errorOf({ issues }: z.ZodError, describe: (fault: Fault) => string): UserError {
  return new UserError(issues.flatMap(faultsOf).map(describe).join("\n"));
}

function contentOf(document: Document, name: string): unknown {
  let content: unknown;
  try {
    content = document.toJS() ?? {};
  } catch (cause) {
    throw new UserError(`${name}: ${errorMessage(cause)}`);
  }
  if (isFields(content) && content.kind === "ConfigMap") {
    throw new UserError(`${name} is a ConfigMap; give the file that is inside it, under data`);
  }
  return withoutEmptyKeys(content, MAX_SECTION_DEPTH);
}

const MAX_SECTION_DEPTH = 6;

/** A key with no value counts as absent. */
function withoutEmptyKeys(value: unknown, depth: number): unknown {
  if (!isFields(value) || depth === 0) return value;
  const filled = Object.entries(value).filter(([, member]) => member !== null);
  return Object.fromEntries(filled.map(([key, member]) => [key, withoutEmptyKeys(member, depth - 1)]));
}

function faultsOf(issue: z.core.$ZodIssue): Fault[] {
  if (issue.code === "invalid_key")
    return issue.issues.flatMap((inner) => faultsOf({ ...inner, path: issue.path }));
  if (issue.code !== "unrecognized_keys") {
    return [{ path: issue.path, message: issue.message.replace(/^Invalid (input|option): /, "") }];
  }
  return issue.keys.map((key) => {
    const meant = nearestKey(issue.path, key);
    return {
      path: [...issue.path, key],
      message: meant ? `is not a known key; did you mean ${meant}?` : "is not a known key",
    };
  });
}

/** The position of a key in the file, or else that of its nearest parent. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const pair = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))
    : undefined;
  const node = pair?.key ?? document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}

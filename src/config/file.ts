import { readFileSync } from "node:fs";
import { closest, distance } from "fastest-levenshtein";
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { isFields } from "../api/lenient.ts";
import { errorMessage, fileErrorMessage, UserError } from "../telemetry/errors.ts";
import { type ConfigFile, configFile, unbuiltKeys } from "./file-schema.ts";
import { configKeys } from "./keys.ts";

interface Fault {
  readonly path: readonly PropertyKey[];
  readonly message: string;
}

/** Without a path, the defaults. */
export function loadConfigFile(path: string | undefined): ConfigFile {
  if (path === undefined) return configFile.parse({});
  try {
    return parseConfigFile(readFileSync(path, "utf8"), path);
  } catch (cause) {
    if (cause instanceof UserError) throw cause;
    throw new UserError(`cannot read the configuration file ${path}: ${fileErrorMessage(cause)}`);
  }
}

/** Tells every fault at once, each with its line. */
export function parseConfigFile(text: string, name: string): ConfigFile {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const located = (offset: number, message: string): string =>
    `${name}:${lineCounter.linePos(offset).line}: ${message}`;
  if (document.errors.length > 0) {
    throw new UserError(document.errors.map(({ pos, message }) => located(pos[0], message)).join("\n"));
  }
  const content = contentOf(document, name);
  const parsed = configFile.safeParse(content);
  if (parsed.success) return parsed.data;
  const lines = parsed.error.issues
    .flatMap(faultsOf)
    .map(({ path, message }) =>
      located(offsetOf(document, path), `${path.join(".") || "the file"}: ${message}`),
    );
  throw new UserError(lines.join("\n"));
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
  return withoutEmptyKeys(content, []);
}

const DEEPEST_SECTION = 3;

/** A key with nothing after it is as good as absent, as is an unbuilt one that asks for nothing. */
function withoutEmptyKeys(value: unknown, path: readonly string[]): unknown {
  if (!isFields(value) || path.length > DEEPEST_SECTION) return value;
  const entries = Object.entries(value).flatMap(([key, written]) => {
    const member = withoutEmptyKeys(written, [...path, key]);
    const asksNothing = !member || (typeof member === "object" && Object.keys(member).length === 0);
    const isIdle = asksNothing && unbuiltKeys.includes([...path, key].join("."));
    return member === null || isIdle ? [] : [[key, member]];
  });
  return Object.fromEntries(entries);
}

function faultsOf(issue: z.core.$ZodIssue): Fault[] {
  if (issue.code !== "unrecognized_keys") {
    return [{ path: issue.path, message: issue.message.replace(/^Invalid (input|option): /, "") }];
  }
  return issue.keys.map((key) => {
    const path = [...issue.path, key];
    return { path, message: explainUnknown(path.join(".")) };
  });
}

const LIKELY_TYPO = 3;

function explainUnknown(name: string): string {
  if (unbuiltKeys.includes(name)) return "is not implemented yet; remove it to run without it";
  const leaves = configKeys().map((key) => key.name);
  const known = [...leaves, ...leaves.map((leaf) => leaf.replace(/\..*/, ""))];
  const nearest = closest(name, known);
  const misplaced = leaves.find((leaf) => leaf.endsWith(`.${name}`));
  const meant = distance(name, nearest) <= LIKELY_TYPO ? nearest : misplaced;
  return meant ? `is not a known key; did you mean ${meant}?` : "is not a known key";
}

/** Where a key was written, or else the nearest thing above it. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const pair = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))
    : undefined;
  const node = pair?.key ?? document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}

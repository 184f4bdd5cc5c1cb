/* Reads files into objects, each of which can give the file, line and column of any of its fields. */
import type { Node } from "yaml";
import { type Fields, fieldsOf, isFields, textOf } from "../../api/lenient.ts";
import type { FieldPath } from "../../model/index.ts";
import type { Finding, Place } from "../finding.ts";
import { type Chunk, chunksOf, positionIn } from "./documents.ts";
import { filesUnder, STANDARD_INPUT, textOfFile } from "./files.ts";
import { UnreadableError } from "./limits.ts";
import { offsetOf, parseTree } from "./syntax.ts";
import { ValueReader } from "./values.ts";

export interface Manifest {
  readonly raw: Fields;
  locate(at: FieldPath): Place;
}

export interface Reading {
  readonly manifests: Manifest[];
  readonly findings: Finding[];
}

export async function readPaths(paths: readonly string[]): Promise<Reading> {
  const readings: Reading[] = [];
  for (const path of paths.length > 0 ? filesUnder(paths) : []) {
    const file = path === STANDARD_INPUT ? "<stdin>" : path;
    try {
      readings.push(readText(await textOfFile(path), file));
    } catch (cause) {
      readings.push(unreadable(cause, { text: "", line: 1, column: 1 }, file));
    }
  }
  const { manifests, findings } = joined(readings);
  const isEmpty = paths.length > 0 && manifests.length + findings.length === 0;
  return { manifests, findings: isEmpty ? [EMPTY_INPUT] : findings };
}

/** Empty input is often the output of an export or a template that failed. */
const EMPTY_INPUT: Finding = {
  severity: "warning",
  code: "File/Empty",
  message: "the input holds no object",
};

export function readText(text: string, file: string): Reading {
  const reader = new ValueReader();
  return joined(
    chunksOf(text).map((chunk) => {
      try {
        return objectsIn(reader.readDocument(parseTree(chunk.text)), locator(chunk, file));
      } catch (cause) {
        return unreadable(cause, chunk, file);
      }
    }),
  );
}

function joined(readings: readonly Reading[]): Reading {
  return {
    manifests: readings.flatMap(({ manifests }) => manifests),
    findings: readings.flatMap(({ findings }) => findings),
  };
}

function unreadable(cause: unknown, chunk: Chunk, file: string): Reading {
  if (!(cause instanceof UnreadableError)) throw cause;
  const { reason, message, offset } = cause;
  return {
    manifests: [],
    findings: [{ file, ...positionIn(chunk, offset), severity: "error", code: `File/${reason}`, message }],
  };
}

/** Most documents have no problem, so the syntax tree is not kept: it is parsed again when needed. */
function locator(chunk: Chunk, file: string): Manifest["locate"] {
  let tree: Node | null | undefined;
  return (at) => {
    tree ??= parseTree(chunk.text);
    return { file, ...positionIn(chunk, offsetOf(tree, at)) };
  };
}

/** `inherited` is the kind that the items of a list such as ServiceList leave out. */
function objectsIn(value: unknown, locate: Manifest["locate"], inherited: Fields = {}): Reading {
  if (value === null || (isFields(value) && Object.keys(value).length === 0)) return joined([]);
  const within =
    (...steps: FieldPath): Manifest["locate"] =>
    (at) =>
      locate([...steps, ...at]);
  if (Array.isArray(value) && value.some((item) => fieldsOf(item).kind))
    return joined(value.map((item, index) => objectsIn(item, within(index))));

  const raw = { ...inherited, ...fieldsOf(value) };
  const kind = textOf(raw.kind);
  if (kind?.endsWith("List") && Array.isArray(raw.items)) {
    const ofItems =
      kind === "List" ? {} : { apiVersion: raw.apiVersion, kind: kind.slice(0, -"List".length) };
    return joined(raw.items.map((item, index) => objectsIn(item, within("items", index), ofItems)));
  }
  if (kind && textOf(raw.apiVersion)) return { manifests: [{ raw, locate }], findings: [] };
  return { manifests: [], findings: [{ ...locate([]), ...whyNoObject(raw) }] };
}

/** A folder often holds other YAML, such as a chart's values. */
function whyNoObject(raw: Fields): Finding {
  const lacking = ["apiVersion", "kind"].filter((field) => !textOf(raw[field])).join(" and no ");
  const wasMeantAsOne = isFields(raw.metadata) && (raw.kind || raw.apiVersion || raw.spec);
  return wasMeantAsOne
    ? { severity: "error", code: "File/NoKind", message: `has no ${lacking}` }
    : { severity: "warning", code: "File/NotAnObject", message: `is skipped, because it has no ${lacking}` };
}

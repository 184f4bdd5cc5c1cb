/* Compares two recordings of one cluster. */
import { decode } from "../../src/proto/index.ts";
import { resourceMessages } from "../../src/proto/resource.ts";

export interface Difference {
  readonly path: string;
  readonly before: unknown;
  readonly after: unknown;
  /** Only the words of a message differ, and not the field that it starts with. */
  readonly isWording: boolean;
}

export function differences(before, after): Difference[] {
  // An older commit's recorder may know fewer parts.
  const common = Object.fromEntries(Object.keys(before).map((part) => [part, after[part]]));
  return [...compare(comparable(before), comparable(common), [])];
}

/**
 * Envoy drains a filter chain and rebuilds a cluster whose bytes change, so those are compared as bytes.
 * A route table is compared by its fields, since the order of a map's entries means nothing there.
 */
function comparable({ resources, ...rest }) {
  const entries = Object.entries(resources).map(([key, body]) => [
    key,
    / routes:/.test(key) ? { routeTable: body } : body,
  ]);
  return { resources: Object.fromEntries(entries), ...rest };
}

function* compare(before, after, path: string[]): Generator<Difference> {
  const field = path.at(-1);
  if (before === after || field === "lastTransitionTime") return;
  // New metadata on a route changes no traffic. What was there must stay, since access logs print it.
  if (before === undefined && path.includes("filter_metadata")) return;
  if (field === "routeTable" && before && after) {
    yield* compare(routeTable(before), routeTable(after), path.slice(0, -1));
  } else if (isObject(before) && isObject(after)) {
    for (const key of new Set([...Object.keys(before), ...Object.keys(after)]))
      yield* compare(before[key], after[key], [...path, key]);
  } else {
    const isText = (field === "message" || field === "description") && before && after;
    const isWording = Boolean(isText) && fieldPathIn(before) === fieldPathIn(after);
    yield { path: path.join(" "), before, after, isWording };
  }
}

function routeTable(body: string) {
  const table = decode(resourceMessages.routes, Buffer.from(body, "base64"));
  return JSON.parse(JSON.stringify(table), (_key, value) =>
    value?.type === "Buffer" ? Buffer.from(value.data).toString("latin1") : value,
  );
}

function isObject(value: unknown): boolean {
  return typeof value === "object" && value !== null;
}

function fieldPathIn(message: string): string | undefined {
  return /^(?:spec|metadata)\S*(?=: )/.exec(message)?.[0];
}

import {
  type Alias,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  type Scalar,
  type YAMLMap,
} from "yaml";
import { isFields } from "../../api/lenient.ts";
import { quote } from "../../model/index.ts";
import { MAX_ALIASED_SIZE, MAX_DEPTH, MIB, notYaml, tooDeep, UnreadableError } from "./limits.ts";
import { plainValue } from "./scalars.ts";
import { unrendered } from "./syntax.ts";

interface Anchored {
  readonly value: unknown;
  readonly size: number;
  readonly height: number;
}

/** The bytes that each node counts as, in addition to its text. */
const NODE_SIZE = 16;
const TAG = "tag:yaml.org,2002:";

/** Converts each document of one file to JSON, as kubectl does. An alias shares its anchor's value. */
export class ValueReader {
  private readonly anchors = new Map<string, Anchored>();
  private aliased = 0;
  /** The size of everything read so far, with aliases expanded. */
  private size = 0;
  private deepest = 0;

  readDocument(root: Node | null): unknown {
    this.anchors.clear();
    return this.read(root, 0);
  }

  private read(node: unknown, depth: number): unknown {
    if (isAlias(node)) return this.expand(node, depth);
    if (!isNode(node)) return null;
    const { size, deepest } = this;
    this.size += NODE_SIZE;
    this.deepest = depth;
    const value = this.valueOf(node, depth);
    if (node.anchor)
      this.anchors.set(node.anchor, { value, size: this.size - size, height: this.deepest - depth });
    this.deepest = Math.max(deepest, this.deepest);
    return value;
  }

  private valueOf(node: Node, depth: number): unknown {
    if (isMap(node)) return this.readMap(node, depth + 1);
    if (isSeq(node)) return node.items.map((item) => this.read(item, depth + 1));
    if (!isScalar(node)) return null;
    this.size += node.source?.length ?? 0;
    return scalarValue(node);
  }

  private expand(alias: Alias, depth: number): unknown {
    const anchored = this.anchors.get(alias.source);
    if (!anchored)
      throw notYaml("is an alias with no anchor before it; quote a value that starts with *", startOf(alias));
    this.size += anchored.size;
    this.aliased += anchored.size;
    this.deepest = Math.max(this.deepest, depth + anchored.height);
    if (this.deepest > MAX_DEPTH) throw tooDeep(startOf(alias));
    if (this.aliased > MAX_ALIASED_SIZE)
      throw new UnreadableError(
        "TooManyAliases",
        `has aliases that expand to over ${MAX_ALIASED_SIZE / MIB} MiB`,
        startOf(alias),
      );
    return anchored.value;
  }

  /** As in kubectl, a merge overrides the keys that come before it. */
  private readMap({ items }: YAMLMap, depth: number): object {
    const fields = new Map<string, unknown>();
    const written = new Set<string>();
    for (const { key, value } of items) {
      if (isMap(key)) throw unrendered(startOf(key) - 1);
      if (isScalar(key) && key.type === "PLAIN" && key.source === "<<") {
        for (const [name, member] of mergedEntries(this.read(value, depth), key)) fields.set(name, member);
        continue;
      }
      const name = this.read(key, depth);
      if (typeof name === "object") throw notYaml("has a key that is not text", startOf(key ?? value));
      const text = String(name);
      if (written.has(text))
        throw new UnreadableError(
          "DuplicateKey",
          `has the key ${quote(text)} twice; keep one, or put --- between two objects`,
          startOf(key),
        );
      written.add(text);
      fields.set(text, this.read(value, depth));
    }
    return Object.fromEntries(fields);
  }
}

/** If several maps are merged, the first one's keys win. */
function mergedEntries(merged: unknown, key: Node): [string, unknown][] {
  const maps: unknown[] = Array.isArray(merged) ? merged.toReversed() : [merged];
  if (!maps.every(isFields)) throw notYaml("merges something that is not a map", startOf(key));
  return maps.flatMap((map) => Object.entries(map));
}

function scalarValue(node: Scalar): unknown {
  const { source = "", tag, type } = node;
  if (tag === `${TAG}binary`) return Buffer.from(source, "base64").toString();
  const isPlain = tag
    ? ["int", "float", "bool", "null"].some((name) => tag === TAG + name)
    : type === "PLAIN";
  const value = isPlain ? plainValue(source) : source;
  if (Number.isNaN(value)) throw notYaml("is a number that JSON cannot hold; quote it", startOf(node));
  return value;
}

function startOf(node: unknown): number {
  return (isNode(node) && node.range?.[0]) || 0;
}

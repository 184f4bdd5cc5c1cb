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
import { DEEPEST_NESTING, Illegible, MIB, MOST_ALIASED, tooDeep } from "./limits.ts";
import { bareValue } from "./scalars.ts";
import { unrendered } from "./syntax.ts";

interface Anchored {
  readonly value: unknown;
  readonly size: number;
  readonly height: number;
}

/** What a node counts for, beside its text. */
const NODE_SIZE = 16;
const TAG = "tag:yaml.org,2002:";

/** Makes the JSON that kubectl would of each document of one file. An alias shares its anchor's value. */
export class ValueReader {
  private readonly anchors = new Map<string, Anchored>();
  private aliased = 0;
  /** Of all that has been read, with aliases written out. */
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
      throw new Illegible(
        "NotYAML",
        "is an alias with no anchor before it; quote a value that starts with *",
        startOf(alias),
      );
    this.size += anchored.size;
    this.aliased += anchored.size;
    this.deepest = Math.max(this.deepest, depth + anchored.height);
    if (this.deepest > DEEPEST_NESTING) throw tooDeep(startOf(alias));
    if (this.aliased > MOST_ALIASED)
      throw new Illegible(
        "TooManyAliases",
        `has aliases that expand to over ${MOST_ALIASED / MIB} MiB`,
        startOf(alias),
      );
    return anchored.value;
  }

  /** As in kubectl, a merge overrides the keys that stand before it. */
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
      if (typeof name === "object")
        throw new Illegible("NotYAML", "has a key that is not text", startOf(key ?? value));
      const text = String(name);
      if (written.has(text))
        throw new Illegible(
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

/** Of several maps the first wins. */
function mergedEntries(merged: unknown, key: Node): [string, unknown][] {
  const maps: unknown[] = Array.isArray(merged) ? merged.toReversed() : [merged];
  if (!maps.every(isFields))
    throw new Illegible("NotYAML", "merges something that is not a map", startOf(key));
  return maps.flatMap((map) => Object.entries(map));
}

function scalarValue(node: Scalar): unknown {
  const { source = "", tag, type } = node;
  if (tag === `${TAG}binary`) return Buffer.from(source, "base64").toString();
  const isBare = tag ? ["int", "float", "bool", "null"].some((name) => tag === TAG + name) : type === "PLAIN";
  const value = isBare ? bareValue(source) : source;
  if (Number.isNaN(value))
    throw new Illegible("NotYAML", "is a number that JSON cannot hold; quote it", startOf(node));
  return value;
}

function startOf(node: unknown): number {
  return (isNode(node) && node.range?.[0]) || 0;
}

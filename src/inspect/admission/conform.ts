/* What the API server does to a value: it prunes, fills in defaults, and objects. */
import { type Fields, fieldsOf, isFields } from "../../api/lenient.ts";
import { didYouMean } from "../../config/nearest.ts";
import type { FieldPath } from "../../model/index.ts";
import { type Objection, objectionTo } from "./scalars.ts";
import type { Shape } from "./shape.ts";

export interface Flaw extends Objection {
  readonly at: FieldPath;
  /** Otherwise the whole object is refused. */
  readonly isPruned?: boolean;
}

/** Gives the value as it would be stored, and adds to `flaws`. `above` is the shape of the nearest object that holds it. */
export function conform(
  value: unknown,
  shape: Shape,
  at: FieldPath,
  flaws: Flaw[],
  above: Shape = {},
): unknown {
  const objection = objectionTo(value, shape);
  if (objection) flaws.push({ at, ...objection });
  const { items } = shape;
  if (items && Array.isArray(value)) {
    const stored = value.map((item, index) => conform(item, items, [...at, index], flaws, above));
    if (shape.uniqueBy) noteRepeats(stored, shape.uniqueBy, at, flaws);
    return stored;
  }
  const isOpen = shape.type !== "object" || shape["x-kubernetes-preserve-unknown-fields"];
  return isFields(value) && !isOpen ? conformObject(value, shape, at, flaws, above) : value;
}

function conformObject(value: Fields, shape: Shape, at: FieldPath, flaws: Flaw[], above: Shape): Fields {
  const { properties = {}, required = [], rules = [] } = shape;
  const earlier = flaws.length;
  const stored = new Map<string, unknown>();
  for (const [name, member] of Object.entries(value)) {
    const known = Object.hasOwn(properties, name) ? properties[name] : shape.additionalProperties;
    const badKey = shape.keys && objectionTo(name, shape.keys);
    if (badKey) flaws.push({ ...badKey, at: [...at, name], message: `has a name that ${badKey.message}` });
    if (!known)
      flaws.push({
        at: [...at, name],
        message: "is not a known field",
        suggestion: placeFor(name, shape, above),
        isPruned: true,
      });
    else if (member !== null) stored.set(name, conform(member, known, [...at, name], flaws, shape));
  }
  for (const [name, member] of Object.entries(properties)) {
    if (!stored.has(name) && member.default !== undefined)
      stored.set(name, conform(member.default, member, at, []));
  }
  for (const name of required.filter((one) => !stored.has(one)))
    flaws.push({ at: [...at, name], message: "is required" });

  const result = Object.fromEntries(stored);
  if (flaws.slice(earlier).every(({ isPruned }) => isPruned)) {
    for (const message of rules.map((rule) => rule(result))) if (message) flaws.push({ at, message });
  }
  return result;
}

/** An unknown field is misspelt, or indented too much or too little. */
function placeFor(name: string, { properties = {} }: Shape, above: Shape): string | undefined {
  const has = (shape: Shape): boolean => Object.hasOwn((shape.items ?? shape).properties ?? {}, name);
  const owner = Object.entries(properties).find(([, member]) => has(member))?.[0];
  const misplaced = has(above) ? "it belongs one level up" : owner && `it belongs under ${owner}`;
  return didYouMean(name, Object.keys(properties)) ?? misplaced;
}

function noteRepeats(
  items: readonly unknown[],
  fields: readonly string[],
  at: FieldPath,
  flaws: Flaw[],
): void {
  const seen = new Set<string>();
  for (const [index, item] of items.entries()) {
    const identity = fields.length > 0 ? fields.map((field) => fieldsOf(item)[field]) : [item];
    if (identity[0] === undefined) continue;
    const key = JSON.stringify(identity);
    if (seen.has(key))
      flaws.push({
        at: [...at, index],
        message: `repeats ${fields[0] ? `the ${fields[0]} of ` : ""}an earlier item`,
      });
    seen.add(key);
  }
}

import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";
import { configFile } from "./schema/index.ts";

export interface ConfigKey {
  /** With dots between the levels. */
  readonly name: string;
  readonly description: string;
  readonly advice: string;
  readonly shownDefault: string;
}

type Schema = z.core.JSONSchema.JSONSchema;

function fileSchema(): Schema {
  return z.toJSONSchema(configFile, { io: "input", unrepresentable: "any" });
}

/** Every key that the file can hold a value under, in the schema's order. */
export function configKeys(): ConfigKey[] {
  return keysOf(fileSchema(), configFile.parse({}), []);
}

function keysOf(schema: Schema, defaults: unknown, path: readonly string[]): ConfigKey[] {
  const { description, advice, shownDefault = defaults === undefined ? "" : `\`${defaults}\`` } = schema;
  if (description)
    return [
      { name: path.join("."), description, advice: String(advice), shownDefault: String(shownDefault) },
    ];
  return Object.entries(schema.properties ?? {}).flatMap(([name, member]) =>
    keysOf(member as Schema, Reflect.get(Object(defaults), name), [...path, name]),
  );
}

const LIKELY_TYPO = 3;

/** The right key that is nearest to an unknown one: a misspelling at its own level, else the same name at another. */
export function nearestKey(parent: readonly PropertyKey[], unknown: string): string | undefined {
  const siblings = Object.keys(parent.reduce(stepInto, fileSchema()).properties ?? {});
  const sibling = siblings.length > 0 ? closest(unknown, siblings) : undefined;
  const beside = sibling && [...parent, sibling].join(".");
  if (sibling && distance(unknown.toLowerCase(), sibling.toLowerCase()) <= LIKELY_TYPO) return beside;
  const namesakes = configKeys()
    .map(({ name }) => name)
    .filter((name) => `.${name}`.endsWith(`.${unknown}`));
  return namesakes.length > 0 ? closest([...parent, unknown].join("."), namesakes) : beside;
}

function stepInto({ properties, items, additionalProperties }: Schema, step: PropertyKey): Schema {
  return Object(properties?.[String(step)] ?? items ?? additionalProperties);
}

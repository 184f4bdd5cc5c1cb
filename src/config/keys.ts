import { z } from "zod";
import { nearest } from "./nearest.ts";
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

/** Every key of the configuration file that takes a value, in the schema's order. */
export function configKeys(): ConfigKey[] {
  return keysOf(fileSchema(), configFile.parse({}), []);
}

function keysOf(schema: Schema, defaults: unknown, path: readonly string[]): ConfigKey[] {
  const {
    description = "",
    advice = "",
    shownDefault = defaults === undefined ? "" : `\`${defaults}\``,
  } = schema;
  if (description || !schema.properties)
    return [
      { name: path.join("."), description, advice: String(advice), shownDefault: String(shownDefault) },
    ];
  return Object.entries(schema.properties ?? {}).flatMap(([name, member]) =>
    keysOf(member as Schema, Reflect.get(Object(defaults), name), [...path, name]),
  );
}

/** Suggests the key that an unknown one was meant to be: a similar key at the same level, or else the same name at another. */
export function nearestKey(parent: readonly PropertyKey[], unknown: string): string | undefined {
  const sibling = nearest(unknown, Object.keys(parent.reduce(stepInto, fileSchema()).properties ?? {}));
  if (sibling) return [...parent, sibling].join(".");
  const namesakes = configKeys().flatMap(({ name }) => (`.${name}`.endsWith(`.${unknown}`) ? name : []));
  return namesakes.find((name) => name.startsWith(parent.join("."))) ?? namesakes[0];
}

function stepInto({ properties, items, additionalProperties }: Schema, step: PropertyKey): Schema {
  return Object(properties?.[String(step)] ?? items ?? additionalProperties);
}

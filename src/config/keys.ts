import { z } from "zod";
import { configFile } from "./file-schema.ts";

export interface ConfigKey {
  /** With dots between the levels. */
  readonly name: string;
  readonly description: string;
  readonly shownDefault: string;
}

type Schema = z.core.JSONSchema.JSONSchema;

/** Every key that the file can hold a value under, in the schema's order. */
export function configKeys(): ConfigKey[] {
  const inputs = z.toJSONSchema(configFile, { io: "input", unrepresentable: "any" });
  return keysOf(inputs, configFile.parse({}), []);
}

function keysOf(schema: Schema, defaults: unknown, path: readonly string[]): ConfigKey[] {
  if (schema.type !== "object") {
    const shownDefault = schema.shownDefault ?? (defaults === undefined ? "" : `\`${defaults}\``);
    return [
      { name: path.join("."), description: schema.description ?? "", shownDefault: String(shownDefault) },
    ];
  }
  return Object.entries(schema.properties ?? {}).flatMap(([name, member]) =>
    keysOf(member as Schema, Reflect.get(Object(defaults), name), [...path, name]),
  );
}

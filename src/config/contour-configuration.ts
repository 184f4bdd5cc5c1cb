import { configurationRows } from "../api/contour-configuration.ts";
import { fieldsOf, isFields, readMeta } from "../api/index.ts";
import { errorOf, type WrittenConfig } from "./file.ts";
import { configFile } from "./schema/index.ts";

export interface Translated extends WrittenConfig {
  /** Flags, as on the command line. */
  readonly args: readonly string[];
}

/** Translates a ContourConfiguration into the equivalent configuration file and flags. */
export function configurationAsFile(raw: unknown): Translated {
  const { namespace, name } = readMeta(raw);
  const content = {};
  const args: string[] = [];
  for (const [field, meaning] of configurationRows) {
    const value = field.split(".").reduce((above, step) => fieldsOf(above)[step], fieldsOf(raw).spec);
    if (value === undefined || value === "") continue;
    const written = meaning.endsWith(".extensionService") ? asKey(value, namespace) : value;
    if (!meaning.startsWith("--")) put(content, meaning.split("."), written);
    else if (value) args.push(value === true ? meaning : `${meaning}=${value}`);
  }
  const parsed = configFile.safeParse(content);
  if (parsed.success) return { file: parsed.data, content, args };
  const spec = `ContourConfiguration ${namespace}/${name}: spec`;
  throw errorOf(parsed.error, ({ path, message }) => `${spec}.${fieldFor(path.join("."))}: ${message}`);
}

function asKey(reference: unknown, ownNamespace: string): string {
  const { namespace = ownNamespace, name = "" } = fieldsOf(reference);
  return `${namespace}/${name}`;
}

function put(target: object, [step = "", ...rest]: readonly string[], value: unknown): void {
  const existing: unknown = Reflect.get(target, step);
  const section = isFields(existing) ? existing : {};
  Reflect.set(target, step, rest.length === 0 ? value : section);
  if (rest.length > 0) put(section, rest, value);
}

function fieldFor(key: string): string {
  const [field, meaning] = configurationRows.find((row) => `${key}.`.startsWith(`${row[1]}.`)) ?? [];
  return field && meaning ? field + key.slice(meaning.length) : key;
}

/* The types of value in the configuration file. */
import { z } from "zod";
import { parseDuration } from "../../api/index.ts";

/** A key's entry in the manual: what it does, advice on its value, and its default in words if the schema has none. */
export type KeyDoc = readonly [meaning: string, advice: string, shownDefault?: string];

export function key<Schema extends z.ZodType>(
  schema: Schema,
  ...[description, advice, shownDefault]: KeyDoc
): Schema {
  return schema.meta({ description, advice, ...(shownDefault !== undefined && { shownDefault }) });
}

export type Section<Shape extends z.ZodRawShape> = z.ZodPrefault<z.ZodObject<Shape, z.core.$strict>>;

export function section<Shape extends z.ZodRawShape>(shape: Shape): Section<Shape> {
  const object = z.strictObject(shape);
  return object.prefault({} as z.input<typeof object>);
}

export function flag(...doc: KeyDoc): z.ZodDefault<z.ZodBoolean> {
  return key(z.boolean().default(false), ...doc);
}

export function optionalText(...doc: KeyDoc): z.ZodOptional<z.ZodString> {
  return key(z.string().optional(), ...doc);
}

export const uint32 = z
  .int()
  .min(0)
  .max(2 ** 32 - 1);
export const port = z.int().min(0).max(65_535);

/** Zero counts as absent. */
export function amount(...doc: KeyDoc): z.ZodType<number | undefined> {
  return key(
    uint32.optional().transform((value) => value || undefined),
    ...doc,
  );
}

/** Unquoted, YAML reads `1.2` and `100` as numbers. */
export function evenIfUnquoted<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema>> {
  return z.preprocess((value) => (typeof value === "number" ? String(value) : value), schema);
}

const DURATION_HELP = "must be a duration such as 30s or 1m30s";
const durationText = evenIfUnquoted(z.string(DURATION_HELP));

/** Milliseconds, or `Infinity`. */
export const timeSpan = durationText
  .refine(
    (text) => ["", "infinity", "infinite"].includes(text) || (parseDuration(text) ?? -1) >= 0,
    `${DURATION_HELP}, or infinity`,
  )
  .optional()
  .transform((text = "") =>
    text.startsWith("infinit") ? Infinity : Math.ceil(parseDuration(text) ?? 0) || undefined,
  );

/** `0s` and an absent key both mean `fallback`. */
export function timeout(fallback: number | undefined, ...doc: KeyDoc): z.ZodType<number | undefined> {
  return key(
    timeSpan.transform((milliseconds) => milliseconds ?? fallback),
    ...doc,
  );
}

export function wait(fallback: number, meaning: string, advice: string, least = 1000): z.ZodType<number> {
  const isInRange = (text: string): boolean => {
    const milliseconds = parseDuration(text) ?? -1;
    return milliseconds >= least && milliseconds <= 3_600_000;
  };
  const schema = durationText
    .refine(isInRange, `must be a duration from ${least / 1000}s to 1h`)
    .optional()
    .transform((text = "") => parseDuration(text) ?? fallback);
  return key(schema, meaning, advice, `${fallback / 1000}s`);
}

/** A `namespace` and a `name`, parsed to `namespace/name`. */
export function reference(meaning: string, advice: string): z.ZodType<string | undefined> {
  return section({
    namespace: optionalText("The namespace of the object in the next key.", "Give both or neither."),
    name: optionalText(meaning, advice),
  })
    .refine(({ namespace, name }) => !namespace === !name, "needs both namespace and name")
    .transform(({ namespace, name }) => (name ? `${namespace}/${name}` : undefined));
}

/** The objects' schemas drop unknown fields. In the configuration file an unknown field must be an error. */
export function strictly<Schema extends z.ZodType>(schema: Schema): Schema {
  return strictCopy(schema) as Schema;
}

function strictCopy(schema: z.core.$ZodType): z.core.$ZodType {
  if (schema instanceof z.ZodOptional) return z.optional(strictCopy(schema.unwrap()));
  if (schema instanceof z.ZodArray) return z.array(strictCopy(schema.element));
  if (!(schema instanceof z.ZodObject)) return schema;
  return z.strictObject(
    Object.fromEntries(Object.entries(schema.shape).map(([name, field]) => [name, strictCopy(field)])),
  );
}

/* A page for each of our kinds, from the schema in its CRD, which is also what `kubectl explain` prints. */
import { customResourceDefinitions } from "../../src/api/crds.ts";
import { anchor, code, type Page, page, sentences, table } from "./markdown.ts";

interface Schema {
  readonly type?: string;
  readonly description?: string;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly required?: readonly string[];
  readonly items?: Schema;
  readonly additionalProperties?: Schema | boolean;
  readonly default?: unknown;
  readonly enum?: readonly unknown[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly "x-kubernetes-int-or-string"?: boolean;
}

interface Definition {
  readonly spec: {
    readonly group: string;
    readonly scope: string;
    readonly names: {
      readonly kind: string;
      readonly singular: string;
      readonly shortNames: readonly string[];
    };
    readonly versions: readonly [
      { readonly name: string; readonly schema: { readonly openAPIV3Schema: Schema } },
    ];
  };
}

/** The API server describes these itself. */
const STANDARD_FIELDS = ["apiVersion", "kind", "metadata"];
/** A bound this large only says that the number has 32 or 64 bits. */
const NO_REAL_BOUND = 2 ** 31 - 1;

export function apiPages(): Page[] {
  const definitions = customResourceDefinitions() as Definition[];
  const rows = definitions.map(({ spec: { group, names, versions } }) => [
    `[${names.kind}](${names.singular}.md)`,
    code(`${group}/${versions[0].name}`),
    versions[0].schema.openAPIV3Schema.description ?? "",
  ]);
  const index = `
# Fields of each kind

These pages list every field of the kinds that Bulkhead defines. In a cluster, \`kubectl explain httpproxy.spec.routes\` prints the same descriptions.

${table(["Kind", "API version", "What it is for"], rows)}`;
  return [page("api/README.md", index, []), ...definitions.map(kindPage)];
}

function kindPage({ spec: { group, scope, names, versions } }: Definition): Page {
  const root = versions[0].schema.openAPIV3Schema;
  const fields = new FieldTables();
  const own = Object.entries(root.properties ?? {}).filter(([name]) => !STANDARD_FIELDS.includes(name));
  const top = fields.tableOf({ ...root, properties: Object.fromEntries(own) }, "");
  const body = `
# ${names.kind}

${root.description}

Its API version is ${code(`${group}/${versions[0].name}`)}, and it is ${scope === "Cluster" ? "cluster-scoped" : "namespaced"}. kubectl also knows it as ${code(names.shortNames[0])}.

${[top, ...fields.sections].join("\n\n")}`;
  return page(`api/${names.singular}.md`, body, fields.undescribed);
}

/** A section for each object. One that has the same fields as an earlier one links to that. */
class FieldTables {
  readonly sections: string[] = [];
  readonly undescribed: string[] = [];
  /** The heading of each section, by its fields. */
  private readonly headings = new Map<string, string>();

  tableOf({ properties = {}, required = [] }: Schema, prefix: string): string {
    const rows = Object.entries(properties).map(([name, field]) => {
      if (!field.description) this.undescribed.push(prefix + name);
      const meaning = sentences(field.description, required.includes(name) && "Required.", ...rulesOf(field));
      return [code(name), this.typeOf(field, prefix + name), meaning];
    });
    return table(["Field", "Type", "Meaning"], rows);
  }

  private typeOf(schema: Schema, path: string): string {
    const { type, items, additionalProperties: values, properties } = schema;
    if (items) return `list of ${this.typeOf(items, path)}`;
    if (typeof values === "object") return `map of ${this.typeOf(values, path)}`;
    if (properties) return `[object](${anchor(this.sectionOf(schema, path))})`;
    return schema["x-kubernetes-int-or-string"] ? "integer or string" : (type ?? "any");
  }

  private sectionOf(schema: Schema, path: string): string {
    const identity = JSON.stringify([schema.properties, schema.required]);
    const earlier = this.headings.get(identity);
    if (earlier) return earlier;
    this.headings.set(identity, path);
    // Its place is taken first, so that it comes before the sections of its fields.
    const place = this.sections.push("") - 1;
    this.sections[place] = `## ${path}\n\n${this.tableOf(schema, `${path}.`)}`;
    return path;
  }
}

function rulesOf(field: Schema): (string | false | undefined)[] {
  const { enum: choices, minimum, maximum } = field.items ?? field;
  const subject = field.items ? "Each is" : "It is";
  const range = rangeOf(minimum, maximum);
  const count = rangeOf(field.minItems, field.maxItems);
  return [
    choices && `${subject} one of ${choices.map(code).join(", ")}.`,
    range && `${subject} ${range}.`,
    count && `The number of items is ${count}.`,
    field.default !== undefined && field.type !== "object" && `The default is ${code(field.default)}.`,
  ];
}

function rangeOf(...bounds: [number | undefined, number | undefined]): string | undefined {
  const [least, most] = bounds.map((bound) =>
    Math.abs(bound ?? Infinity) < NO_REAL_BOUND ? bound : undefined,
  );
  if (least === undefined) return most === undefined ? undefined : `at most ${most}`;
  return most === undefined ? `at least ${least}` : `from ${least} to ${most}`;
}

/* The schema of a whole object of each kind that is checked. */
import { readFileSync } from "node:fs";
import { schemaOfKind } from "../../api/crds.ts";
import { builtInSchemas, serviceName } from "./built-in.ts";
import { dnsLabel, dnsName, metadata } from "./names.ts";
import { type Schema, unchecked } from "./schema.ts";

const GATEWAY_SCHEMAS = new URL("../../../schemas/gateway-api.json", import.meta.url);
const NAMES: Readonly<Record<string, Schema>> = { Service: serviceName, Namespace: dnsLabel };

const cache = new Map<string, Schema>();

export function schemaOf(kind: string, version: string): Schema {
  const key = `${kind} ${version}`;
  const schema =
    cache.get(key) ??
    asWholeObject(kind, builtInSchemas[kind] ?? schemaOfKind(kind) ?? gatewaySchema(kind, version));
  cache.set(key, schema);
  return schema;
}

/** The file lists a version other than v1 only if its schema differs. */
function gatewaySchema(kind: string, version: string): Schema {
  const schemas = JSON.parse(readFileSync(GATEWAY_SCHEMAS, "utf8"));
  return schemas[`${kind} ${version}`] ?? schemas[`${kind} v1`];
}

/** Adds the fields that every kind has. */
export function asWholeObject(kind: string, body: Schema): Schema {
  return {
    ...body,
    properties: {
      ...body.properties,
      ...unchecked("apiVersion kind status"),
      metadata: metadata(NAMES[kind] ?? dnsName),
    },
    required: [...new Set([...(body.required ?? []), "metadata"])],
  };
}

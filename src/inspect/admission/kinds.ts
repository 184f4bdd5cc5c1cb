/* The schema of a whole object of each kind that is checked. */
import { schemaOfKind } from "../../api/crds.ts";
import { DNS_NAME, duration, timeout } from "../../api/fields.ts";
import { itemsOf } from "../../api/lenient.ts";
import { builtInSchemas, serviceName } from "./built-in.ts";
import { gatewaySpecs } from "./gateway.ts";
import { alphaRouteSpecs } from "./gateway-routes.ts";
import { dnsLabel, dnsName, hostName, metadata } from "./names.ts";
import { object, type Rule, type Schema, unchecked } from "./schema.ts";

const known = new Map<string, Schema>();

export function schemaOf(kind: string, version: string): Schema {
  const key = `${kind} ${version}`;
  const schema = known.get(key) ?? asWholeObject(kind, bodyOf(kind, version));
  known.set(key, schema);
  return schema;
}

function bodyOf(kind: string, version: string): Schema {
  const spec = (version === "v1alpha2" && alphaRouteSpecs[kind]) || gatewaySpecs[kind];
  if (spec) return object({ "spec!": spec });
  return builtInSchemas[kind] ?? withWordsAndRules(schemaOfKind(kind) as Schema);
}

const NAMES: Readonly<Record<string, Schema>> = { Service: serviceName, Namespace: dnsLabel };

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

const PATTERNS_IN_WORDS = new Map([
  [hostName.pattern, hostName.expected],
  [`^${DNS_NAME}$`, "a host name in lower case"],
  [duration.meta()?.pattern, "a duration, such as 1m30s"],
  [timeout.meta()?.pattern, "a duration, such as 1m30s, or infinity"],
]);

/** The one rule that our CRDs write in CEL. */
const startsWithSubjectName: Rule = ({ subjectName, subjectNames }) =>
  subjectNames !== undefined &&
  itemsOf(subjectNames)[0] !== subjectName &&
  "must have subjectName as the first of subjectNames";

function withWordsAndRules(schema: Schema): Schema {
  const { properties, items, pattern } = schema;
  return {
    ...schema,
    properties:
      properties &&
      Object.fromEntries(
        Object.entries(properties).map(([name, member]) => [name, withWordsAndRules(member)]),
      ),
    items: items && withWordsAndRules(items),
    expected: pattern && PATTERNS_IN_WORDS.get(pattern),
    rules: "x-kubernetes-validations" in schema ? [startsWithSubjectName] : [],
  };
}

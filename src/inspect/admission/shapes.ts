/* The shape of a whole object of each kind that is checked. */
import { schemaOfKind } from "../../api/crds.ts";
import { DNS_NAME, duration, timeout } from "../../api/fields.ts";
import { itemsOf } from "../../api/lenient.ts";
import { builtInShapes, serviceName } from "./built-in.ts";
import { gatewaySpecs } from "./gateway.ts";
import { alphaRouteSpecs } from "./gateway-routes.ts";
import { dnsLabel, dnsName, hostName, metadata } from "./names.ts";
import { object, type Rule, type Shape, unchecked } from "./shape.ts";

const known = new Map<string, Shape>();

export function shapeOf(kind: string, version: string): Shape {
  const key = `${kind} ${version}`;
  const shape = known.get(key) ?? asWholeObject(kind, bodyOf(kind, version));
  known.set(key, shape);
  return shape;
}

function bodyOf(kind: string, version: string): Shape {
  const spec = (version === "v1alpha2" && alphaRouteSpecs[kind]) || gatewaySpecs[kind];
  if (spec) return object({ "spec!": spec });
  return builtInShapes[kind] ?? withWordsAndRules(schemaOfKind(kind) as Shape);
}

const NAMES: Readonly<Record<string, Shape>> = { Service: serviceName, Namespace: dnsLabel };

export function asWholeObject(kind: string, body: Shape): Shape {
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

function withWordsAndRules(shape: Shape): Shape {
  const { properties, items, pattern } = shape;
  return {
    ...shape,
    properties:
      properties &&
      Object.fromEntries(
        Object.entries(properties).map(([name, member]) => [name, withWordsAndRules(member)]),
      ),
    items: items && withWordsAndRules(items),
    expected: pattern && PATTERNS_IN_WORDS.get(pattern),
    rules: "x-kubernetes-validations" in shape ? [startsWithSubjectName] : [],
  };
}

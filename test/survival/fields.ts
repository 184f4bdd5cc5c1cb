/* Every field that an author controls, found from the schemas, and hostile values to put in each. */
import type { Schema } from "../../src/inspect/admission/schema.ts";

export type Path = readonly (string | number)[];

export const TEXTS = [
  ...[
    "",
    " ",
    "a".repeat(300),
    "a".repeat(70_000),
    "é漢😀",
    "\ud800",
    "\0",
    "a\r\nb: c",
    "\t",
    "\x7f",
    "a b",
  ],
  ...[
    "%",
    "%REQ(x",
    "%REQ(a\nb)%",
    "%NO_SUCH%",
    "%00",
    "(",
    "(a+)+$",
    "(a{99}){99}",
    "\\",
    "\\1",
    "\\C",
    "*",
    "?#",
    "$1",
    '"',
    ",",
    "../..",
    "a/b/c",
    "//",
  ],
  ...[
    "__proto__",
    "constructor",
    ":path",
    "host",
    "content-length",
    "transfer-encoding",
    "connection",
    "x-bulkhead-shard",
  ],
  ...[
    "-1",
    "0",
    "4294967296",
    "1e309",
    "0s",
    "1ns",
    "-1s",
    "1ms",
    "99999h",
    "2562047h",
    "infinity",
    "::/0",
    "0.0.0.0/33",
  ],
];
const NUMBERS = [-(2 ** 31), -1, 0, 1, 99, 101, 204, 304, 600, 65_535, 2 ** 31 - 1, 2 ** 32, 2 ** 53 - 1];

/** By a field's name, or its parent's and its own: a value that works. */
const VALID = {
  "services.name": "a",
  "backendRefs.name": "a",
  "backendRef.name": "a",
  "service.name": "a",
  "extensionRef.name": "a",
  "parentRefs.name": "edge",
  "parentRef.name": "edge",
  "path.value": "/x",
  "backendRef.port": 80,
  "requestRedirectPolicy.port": 443,
  port: 80,
  number: 80,
  healthPort: 80,
  prefix: "/x",
  path: "/x",
  replacement: "/y",
  pathPrefix: "/x",
  replaceFullPath: "/x",
  replacePrefixMatch: "/x",
  "conditions.exact": "/x",
  "conditions.regex": "/x",
  secretName: "tls",
  caSecret: "ca",
  crlSecret: "ca",
  uri: "http://10.88.0.1:9/",
  cidr: "10.0.0.0/8",
  allowOrigin: "https://a.test",
  allowOrigins: "https://a.test",
  allowMethods: "GET",
  statusCode: 302,
  start: 200,
  end: 300,
  window: "1s",
  aggression: "1.0",
  hostname: "a.test",
  group: "",
  kind: "ConfigMap",
  namespace: "tenant",
};

/** By a field's name: the other fields that it needs before any of its fields has an effect. */
const NEEDED_SIBLINGS = {
  header: { exact: "v" },
  queryParameter: { exact: "v" },
  headers: { exact: "v" },
  jwtProviders: { default: true, remoteJWKS: { uri: VALID.uri } },
  loadBalancerPolicy: { strategy: "RequestHash", requestHashPolicies: [{ hashSourceIP: true }] },
  authorization: { extensionRef: { name: "a" } },
  clientValidation: { caSecret: "ca" },
  cookieRewritePolicies: { secure: true },
  retryPolicy: { retryOn: ["retriable-status-codes"] },
  backendRef: { port: 80 },
  method: { service: "s" },
};

/** Groups of fields of which only one may be set. */
const EXCLUSIVE = [
  ["exact", "notexact", "contains", "notcontains", "present", "notpresent", "prefix", "suffix", "regex"],
  ["services", "requestRedirectPolicy", "directResponsePolicy"],
  ["remoteJWKS", "localJWKS"],
  ["number", "name"],
  ["externalName", "clusterIP"],
];

function validAt(path: Path, schema: Schema) {
  const names = path.filter((step) => typeof step === "string");
  const known = VALID[names.slice(-2).join(".")] ?? VALID[names.at(-1)];
  if (schema.type === "array") return [validAt(path, schema.items)];
  if (schema.type === "object") {
    const required = (schema.required ?? []).map((name) => [
      name,
      validAt([...path, name], schema.properties[name]),
    ]);
    const siblings = Object.entries(NEEDED_SIBLINGS[names.at(-1)] ?? {}).filter(
      ([name]) => schema.properties?.[name],
    );
    return structuredClone(Object.fromEntries([...required, ...siblings]));
  }
  if (schema.enum) return schema.enum[0];
  if (schema.type === "integer") return typeof known === "number" ? known : (schema.minimum ?? 0) + 1;
  return schema.type === "boolean"
    ? true
    : typeof known === "string"
      ? known
      : schema.pattern?.includes("ms")
        ? "1s"
        : "x";
}

/** Each field with each value to try there. */
export function* trialsOf(schema: Schema, path: Path): Generator<[Path, unknown]> {
  const values = (all: unknown[]) => all.map((value): [Path, unknown] => [path, value]);
  const valid = validAt(path, schema);
  if (schema.enum) yield* values([...schema.enum, "wrong"]);
  else if (schema.type === "string") yield* values([...TEXTS, ...TEXTS.slice(1).map((text) => valid + text)]);
  else if (schema.type === "integer") yield* values(NUMBERS);
  else if (schema.type === "boolean") yield* values([true, false]);
  else if (schema.type === "array") yield* values([[], [...valid, ...valid], Array(150).fill(valid[0])]);
  else if (schema.additionalProperties)
    yield* values(TEXTS.flatMap((text) => [{ [text]: "x" }, { x: text }]));
  else if (schema.properties) yield* values([{}, { ...valid, misspelt: 1 }]);
  if (schema.items) yield* trialsOf(schema.items, [...path, 0]);
  for (const [name, member] of Object.entries(schema.properties ?? {}))
    yield* trialsOf(member, [...path, name]);
}

/** Returns a copy with one value set, along with the parent and sibling fields that the value needs. */
export function withValue(owner, schema: Schema, [step, ...rest]: Path, value: unknown, above: Path = []) {
  if (step === undefined) return value;
  const member =
    typeof step === "number" ? schema.items : (schema.properties?.[step] ?? schema.additionalProperties);
  const path = [...above, step];
  const copy = structuredClone(owner ?? validAt(above, schema));
  for (const other of EXCLUSIVE.find((names) => names.includes(String(step))) ?? [])
    if (other !== step) delete copy[other];
  // In a union, the type names the field that is set.
  const type = schema.properties?.type?.enum?.find(
    (name) => String(name).toLowerCase() === String(step).toLowerCase(),
  );
  if (type) copy.type = type;
  copy[step] = withValue(copy[step], member, rest, value, path);
  return copy;
}

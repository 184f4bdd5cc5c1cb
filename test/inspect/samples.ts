/* Seeded random objects of a schema. Values come from small pools, so that they often collide and break CEL rules. */
import fc from "fast-check";
import type { Schema } from "../../src/inspect/admission/schema.ts";

/** Field names, with 0 for a list's item. */
type Path = readonly (string | 0)[];

const DURATIONS = ["1s", "0s", "0ms", "999ms", "1h30m", "90m1ms", "99999h"];
const PATHS = "/ /a /a%20 a /a//b /a/./b /a/../b /%2f /%2F /a#b /a/.. /a/. /é /%zz".split(" ");
const ADDRESSES = "10.0.0.1 a.test ::1 *.a.test A_b 010.0.0.1 ::ffff:10.0.0.1 fe80::1%lo 1.2.3".split(" ");
const KEYS = ["a", "a.test/b", "-a", "constructor", `${"a".repeat(253)}/b`];

/** By a field's name, or its parent's and its own. The first value is valid. */
const POOLS = {
  "path.value": PATHS,
  "addresses.value": [...ADDRESSES, ...Array(5).fill("a.test")],
  "addresses.type": ["IPAddress", "Hostname", "Hostname", "a.test/b"],
  "listeners.protocol": ["HTTP", "HTTPS", "TLS", "TCP", "UDP"],
  "caCertificateRefs.group": ["", "certificates.k8s.io"],
  "caCertificateRefs.kind": ["ConfigMap", "ClusterTrustBundle"],
  "method.service": ["a.B", ".a", "a..b"],
  "method.method": ["Get", "1a"],
  group: ["", "gateway.networking.x-k8s.io"],
  kind: ["Service", "XBackend"],
  hostname: ["a.test", "b.test"],
  hostnames: ["a.test", "*.a.test", "10.0.0.1", "010.0.0.1", "a.*.test", "a_b"],
  routability: ["Cluster", "", "a.test/b", "A/b", "a", "k8s.io/a", "a.k8s.io/a"],
  allowOrigins: ["https://a.test", "*"],
  allowMethods: ["GET", "*"],
  allowHeaders: ["a", "*"],
  controllerName: ["a.test/b"],
  wellKnownCACertificates: ["System"],
  uri: ["spiffe://a"],
  maxAge: [1, 2 ** 31 - 1, 2 ** 31],
  numerator: [1, 101],
  request: DURATIONS,
  backendRequest: DURATIONS,
  backoff: DURATIONS,
  absoluteTimeout: DURATIONS,
};

/** Each part of a schema, with its path. */
export function* partsOf(schema: Schema, path: Path = []): Generator<[Path, Schema]> {
  yield [path, schema];
  if (schema.items) yield* partsOf(schema.items, [...path, 0]);
  if (schema.additionalProperties) yield* partsOf(schema.additionalProperties, [...path, "a"]);
  for (const [name, member] of Object.entries(schema.properties ?? {}))
    yield* partsOf(member, [...path, name]);
}

export class Sampler {
  private readonly numbers: number[];
  private used = 0;

  constructor(seed: number) {
    this.numbers = fc.sample(fc.nat(), { seed, numRuns: 100_003, unbiased: true });
  }

  /** A value that is random at `target` and below it, and elsewhere has only what is required. */
  sample(schema: Schema, target: Path, path: Path = []) {
    const depth = target.every((step, index) => path[index] === step) ? path.length - target.length : -1;
    const names = path.filter((step) => step !== 0);
    if (schema.items) {
      const item = () => this.sample(schema.items, target, [...path, 0]);
      // Three such lists pass the limit on the matches of one route.
      if (depth === 2 && names.at(-1) === "matches" && this.pick([true, false])) return Array(64).fill({});
      // Two equal items break the rules on uniqueness.
      if (depth === 0 && this.pick([true, false, false, false])) return Array(2).fill(item());
      return Array.from(
        { length: depth < 0 ? 1 : this.pick(depth ? [1, 1, 1, 2] : [0, 1, 2, 2, 3, 3]) },
        item,
      );
    }
    if (schema.additionalProperties) return { [this.pick(KEYS)]: "a" };
    if (schema.properties) return this.object(schema, target, path, depth);
    const fallback = { integer: [1, 2].map((n) => n + (schema.minimum ?? 0)), boolean: [true, false] };
    const pool = POOLS[names.slice(-2).join(".")] ?? POOLS[names.at(-1)] ?? schema.enum;
    const values = pool ?? fallback[schema.type] ?? ["a", "b"];
    return depth < 0 || depth > 2 ? this.pick(schema.enum ?? values.slice(0, 1)) : this.pick(values);
  }

  private object({ properties, required = [] }: Schema, target: Path, path: Path, depth: number) {
    const next = path.every((step, index) => target[index] === step) && target[path.length];
    const value = {};
    const add = (name: string) => {
      value[name] = this.sample(properties[name], target, [...path, name]);
    };
    // In a union, a value of the discriminator names the field that is set.
    const discriminator = properties.type?.enum ? "type" : "protocol";
    const fieldFor = (choice) =>
      Object.keys(properties).find((name) => name.toLowerCase() === choice.toLowerCase());
    const choices = depth === 0 ? [] : (properties[discriminator]?.enum ?? []).filter(fieldFor);
    const odds =
      depth === 0 && Object.keys(properties).length > 8 ? [true, false, false, false] : [true, false];
    for (const name of Object.keys(properties)) {
      const isNeeded =
        required.includes(name) || name === next || (name === "port" && depth !== 0 && path.length > 4);
      if (isNeeded || (depth >= 0 && choices.length === 0 && this.pick(odds))) add(name);
    }
    if (choices.length > 0) {
      value[discriminator] = choices.find((choice) => fieldFor(choice) === next) ?? this.pick(choices);
      add(fieldFor(value[discriminator]));
    }
    return value;
  }

  private pick<Value>(values: readonly Value[]): Value {
    return values[this.numbers[this.used++ % this.numbers.length] % values.length];
  }
}

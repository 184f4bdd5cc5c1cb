/* `check` against kubectl's YAML, Gateway API's CRDs and the API server. test/survival/tenants.test.ts tries hostile values too. */
import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { schemaFiles } from "../../scripts/gateway-schemas.ts";
import { resources } from "../../src/api/index.ts";
import { celValue, compileRule, rulesOf, satisfies } from "../../src/inspect/admission/cel.ts";
import { admit } from "../../src/inspect/admission/index.ts";
import { schemaOf } from "../../src/inspect/admission/kinds.ts";
import { describePattern } from "../../src/inspect/admission/names.ts";
import { validate } from "../../src/inspect/admission/validate.ts";
import { readText } from "../../src/inspect/manifests/index.ts";
import { run } from "../cluster/bulkhead.ts";
import { GROUP } from "../cluster/gateway-objects.ts";
import { programPath } from "../cluster/programs.ts";
import { useFiles } from "../support/files.ts";
import { useCluster } from "../support/stage.ts";
import { partsOf, Sampler } from "./samples.ts";

const write = useFiles();
const cluster = useCluster();
beforeAll(() => cluster.installGatewayApi());

test("YAML is read as kubectl reads it", async () => {
  const words =
    "yes No ON off y N True nULL ~ 0755 0o17 089 0x1F 0b11 1_000 +1 -0 1e3 1. .5 1.5e+2 1:30 2024-01-01 1.2.3 0x 1e = '1' !!str\u00a01 !!int\u00a0'7'";
  const lines = words.split(" ").map((word, index) => `  k${index}: ${word.replace("\u00a0", " ")}`);
  const merges =
    "  a: &a {x: 1, z: 2}\n  b: &b {x: 3}\n  c: {x: 0, <<: *a}\n  d: {<<: [*b, *a], z: 9}\n  on: 1\n  text: >-\n    a\n    b\n";
  const text = `apiVersion: a/v1\nkind: Thing\nmetadata: {name: a}\nspec:\n${lines.join("\n")}\n${merges}`;
  const { stdout, stderr } = await run(programPath("kubectl"), [
    "label",
    "--local",
    "-o",
    "json",
    "-f",
    write("in.yaml", text),
    "a=b",
  ]);
  expect(stderr).toBe("");
  expect(readText(text, "in.yaml").manifests[0].raw.spec).toEqual(JSON.parse(stdout).spec);
});

test("schemas/ is what `npm run generate:schemas` writes", () => {
  for (const [name, content] of schemaFiles())
    expect(readFileSync(new URL(`../../schemas/${name}`, import.meta.url), "utf8"), name).toBe(content);
});

/** Each version of each CRD that we read and that the API server serves, with the parts of its spec. */
const crds = Object.values(resources)
  .filter(({ group }) => [GROUP, "projectcontour.io", "bulkhead.dev"].includes(group))
  .flatMap((type) => [type.version, ...(type.olderVersions ?? [])].map((version) => ({ ...type, version })))
  .filter(({ kind, version }) => `${kind} ${version}` !== "GRPCRoute v1alpha2")
  .map((type) => {
    const { spec } = schemaOf(type.kind, type.version).properties;
    return { ...type, spec, parts: [...partsOf(spec, ["spec"])] };
  });

test("each of Gateway API's patterns is explained in words", () => {
  const patterns = crds
    .filter(({ group }) => group === GROUP)
    .flatMap(({ parts }) => parts.flatMap(([, { pattern }]) => pattern ?? []));
  expect(patterns).not.toEqual([]);
  expect(patterns.filter((pattern) => describePattern(pattern).includes(pattern))).toEqual([]);
});

/** The field's enum says the same, and samples keep to enums. */
const RULE_OF_PATH_TYPE = "type must be one of ['Exact', 'PathPrefix', 'RegularExpression']";

test("every CEL rule evaluates, to true for some values and to false for others", () => {
  const sampler = new Sampler(1);
  const outcomes = new Map<string, { message: string; seen: Set<boolean> }>();
  for (const [path, schema] of crds.flatMap(({ parts }) => parts)) {
    const rules = rulesOf(schema).filter(({ rule }) => !outcomes.has(rule));
    for (const { rule, message } of rules) outcomes.set(rule, { message, seen: new Set() });
    for (let count = 0; rules.length > 0 && count < 1000; count++) {
      const self = celValue(validate(sampler.sample(schema, path, path), schema, [], []), schema);
      for (const { rule } of rules) outcomes.get(rule).seen.add(satisfies(self, rule));
    }
  }
  expect(outcomes.size).toBeGreaterThan(90);
  // The type check finds an unknown function in a branch that no sample reaches.
  expect([...outcomes.keys()].flatMap((rule) => compileRule(rule).check().error ?? [])).toEqual([]);
  const others = [...outcomes.values()].filter(({ seen }) => [...seen].sort().join() !== "false,true");
  expect(others).toEqual([{ message: RULE_OF_PATH_TYPE, seen: new Set([true]) }]);
});

/** Of many samples for each part that has rules, the first few that get each set of messages from us. */
function variedSamples({ group, version, kind, spec, parts }) {
  const sampler = new Sampler(2);
  const rounds = version === "v1" ? 600 : 40;
  return parts
    .filter(([, schema]) => rulesOf(schema).length > 0)
    .flatMap(([path]) => {
      const counts = new Map<string, number>();
      return Array.from({ length: rounds }).flatMap(() => {
        const raw = {
          apiVersion: `${group}/${version}`,
          kind,
          metadata: { name: "a" },
          spec: sampler.sample(spec, path, ["spec"]),
        };
        const { objects, findings } = admit([{ raw, locate: () => undefined }], "default");
        const messages = findings.map(({ message }) => message);
        const key = messages.length > 2 ? messages[0] : messages.join();
        counts.set(key, (counts.get(key) ?? 0) + 1);
        return counts.get(key) <= (key ? 1 : 8) ? { raw, messages, stored: objects[0].stored } : [];
      });
    });
}

test("objects that break CEL rules get the API server's verdict, messages and defaults", async () => {
  const rules = crds.flatMap(({ parts }) => parts.flatMap(([, schema]) => rulesOf(schema)));
  const ruleMessages = new Set(rules.map(({ message }) => message));
  const unseen = new Set(ruleMessages);
  const verdicts = { accepted: 0, refused: 0 };
  for (const crd of crds) {
    const url = `/apis/${crd.group}/${crd.version}/namespaces/default/${crd.plural}?dryRun=All`;
    for (const { raw, messages, stored } of variedSamples(crd)) {
      const { status, body } = await cluster.api.send("POST", url, raw);
      const answer = JSON.parse(body);
      const label = `${JSON.stringify(raw)}: ${answer.message}`;
      expect.soft(status, `${label}; we say ${messages}`).toBe(messages.length > 0 ? 422 : 201);
      verdicts[status === 201 ? "accepted" : "refused"]++;
      if (status === 201) expect.soft(stored.spec, label).toEqual(answer.spec);
      // After some errors the API server evaluates no rule, while we still evaluate those of other fields.
      else if (!answer.message.includes("some validation rules were not checked"))
        for (const message of messages.filter((one) => ruleMessages.has(one))) {
          expect.soft(answer.message, label).toContain(message);
          unseen.delete(message);
        }
    }
  }
  expect(Math.min(verdicts.accepted, verdicts.refused)).toBeGreaterThan(300);
  // Each of these repeats an enum, a pattern or a list's key, whose error we report instead.
  expect([...unseen].sort()).toEqual([
    "Hostnames must be valid based on RFC-1123",
    "Listener name must be unique within the Gateway",
    "Port for TLS configuration must be unique within the Gateway",
    "Wildcards on hostnames must be the first label, and the rest of hostname must be valid based on RFC-1123",
    RULE_OF_PATH_TYPE,
  ]);
});

/* The clusters that two commits are compared on. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parseAllDocuments } from "yaml";
import { scratchFolder } from "../cluster/sandbox.ts";
import { anyGatewayObject, gatewayTree } from "../support/gateway-worlds.ts";
import { anyConfig, policyWorld } from "../support/policy-worlds.ts";
import { anyObject, tree } from "../support/worlds.ts";

const SEED = 20_250_101;

export function allClusters(count: number) {
  return [...examples(), ...caseFiles(), ...seeded(count)];
}

/** The examples, alone and then with each edit. */
function examples() {
  const filesIn = (folder: string) =>
    readdirSync(folder)
      .filter((name) => name.endsWith(".yaml"))
      .map((name) => join(folder, name));
  const read = (path: string) =>
    parseAllDocuments(readFileSync(path, "utf8")).map((document) => {
      const object = document.toJS();
      return { ...object, metadata: { uid: object.metadata.name, generation: 1, ...object.metadata } };
    });
  const objects = ["examples", "examples/gateway"].flatMap(filesIn).flatMap(read);
  const lastValid = objects.filter(({ kind }) => kind === "HTTPProxy");
  return [
    cluster("examples", {}, objects, []),
    ...filesIn("examples/edits").map((path) => cluster(path, {}, [...objects, ...read(path)], lastValid)),
  ];
}

/** Every state that a test in test/cases brings its cluster to, under the default configuration. */
function caseFiles() {
  const log = join(scratchFolder(), "cases.jsonl");
  const files = ["--project=cases", "--project=isolated", "--exclude=**/incremental.test.ts"];
  execFileSync("npx", ["vitest", "run", ...files], {
    env: { ...process.env, BULKHEAD_CASE_LOG: log },
    stdio: ["ignore", process.stderr, process.stderr],
  });
  return readFileSync(log, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line))
    .map(({ name, objects, lastValid }) => cluster(name, {}, objects, lastValid));
}

function seeded(count: number) {
  const edited = (world, edit) =>
    fc
      .tuple(world, fc.array(edit, { minLength: 3, maxLength: 15 }))
      .map(([{ recorded, support }, edits]) => ({
        objects: [...support, ...recorded, ...edits],
        lastValid: recorded,
      }));
  const mixes = {
    "HTTPProxy and Ingress": edited(
      tree.map(({ proxies, support }) => ({ recorded: proxies, support })),
      anyObject,
    ),
    "Gateway API": edited(gatewayTree, anyGatewayObject),
    "policies, on a shared host": policyWorld(1),
    "policies, on several hosts": policyWorld(3),
  };
  return Object.entries(mixes).flatMap(([mix, world]) =>
    fc
      .sample(fc.tuple(anyConfig, world), { seed: SEED, numRuns: count })
      .map(([config, { objects, lastValid }], index) =>
        cluster(`${mix} ${index}`, config, objects, lastValid),
      ),
  );
}

/** Of objects with one name, the last is kept. */
function cluster(name: string, config: object, objects, lastValid) {
  const byName = new Map(
    objects.map((one) => [`${one.kind}/${one.metadata.namespace}/${one.metadata.name}`, one]),
  );
  return { name, config, objects: [...byName.values()], lastValid };
}

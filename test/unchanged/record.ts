/*
 * Runs clusters through the controller's pure part, and writes what Envoy and the API server would get.
 * Each commit is recorded by its own copy of this file, so only the two JSON Lines formats must stay. They may gain keys.
 */
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { readRecordOwner, recordAsConfigMap } from "../../src/api/index.ts";
import { parseConfigFile } from "../../src/config/file.ts";
import { settingsFromFile } from "../../src/config/index.ts";
import { definePipeline } from "../../src/controller/pipeline.ts";
import { createStatusBuilders } from "../../src/controller/status-builders.ts";
import { everyKind, recordEntry } from "../../src/dag/index.ts";
import { manifestsOf } from "../../src/fleet/manifests.ts";
import { describeProblem } from "../../src/model/index.ts";
import { Readiness, readObserved } from "../../src/status/index.ts";

const POD_SETTINGS = { helperImage: "bulkhead", xds: { address: "xds", port: 8001 }, anyAddress: "0.0.0.0" };
const kinds = new Map(everyKind.map((kind) => [kind.type.kind, kind]));
const keyOf = ({ metadata }) => `${metadata.namespace ?? ""}/${metadata.name}`;
const idOf = (object) => `${object.kind}/${keyOf(object)}`;

function record({ name, config, objects, lastValid }) {
  const settings = settingsFromFile(parseConfigFile(JSON.stringify(config), name));
  const pipeline = definePipeline(settings, (_subject, cause) => {
    throw cause;
  });
  const known = objects.filter(({ kind }) => kinds.has(kind));
  const secretsRead = Object.fromEntries(known.map((object) => [idOf(object), load(object, pipeline)]));
  for (const object of lastValid) loadRecord(object, pipeline);
  pipeline.graph.settle();

  const resources = pipeline.translation.resources.flatMap((table) => [...table.entries()]);
  const builders = statusBuilders(pipeline, settings);
  return {
    resources: Object.fromEntries(resources.map(([key, { body }]) => [key, body.toString("base64")])),
    objects: Object.fromEntries(known.map((object) => [idOf(object), writesFor(object, builders)])),
    secretsRead,
    readyWaitsFor: Object.fromEntries(
      [...pipeline.desiredConfigs.entries()].map(([key, { needs }]) => [
        key,
        needs.map(({ type, name }) => `${type}:${name}`).sort(),
      ]),
    ),
    dataPlanes: Object.fromEntries(pipeline.plans.entries()),
    manifests: [...pipeline.plans.entries()].map(
      ([, plan]) => plan === "none" || manifestsOf(plan, { ...settings.gateway, ...POD_SETTINGS }, undefined),
    ),
  };
}

/** Returns the Secrets that the controller reads for the object. */
function load(object, { inputs }) {
  const kind = kinds.get(object.kind);
  const value = kind.read(object);
  kind.input(inputs).set(kind.keyOf(keyOf(object)), value);
  return [...(kind.secretsOf?.(value) ?? [])].sort();
}

function loadRecord(object, { inputs }) {
  const { metadata, spec } = kinds.get(object.kind).read(object);
  const configMap = recordAsConfigMap({ kind: object.kind, ...metadata }, { ...metadata, spec });
  const entry = recordEntry(inputs, readRecordOwner(configMap), configMap);
  entry.input.set(metadata.uid, entry.record);
}

/** As on a leader whose Envoys have acknowledged everything. */
function statusBuilders(pipeline, settings) {
  const fleets = { hasCaughtUp: () => true, propagationOf: () => ({ state: "acked" }) };
  return createStatusBuilders(pipeline, {
    fleets,
    readiness: new Readiness(settings.ready, pipeline.desiredConfigs, fleets, () => undefined),
    addresses: { current: [{ ip: "192.0.2.1" }] },
    provisioner: { stateOf: () => ({ addresses: ["192.0.2.2"], isAvailable: true, fault: undefined }) },
    settings,
    // An older commit takes only this of the settings.
    controllerName: settings.gateway.controllerName,
  });
}

function writesFor(object, builders) {
  const desired = builders.get(object.kind)?.build(idOf(object), readObserved(object));
  if (!desired) return undefined;
  const events = [...desired.problems, ...(desired.events?.problems ?? [])].map((problem) => ({
    severity: problem.severity,
    reason: problem.code,
    message: describeProblem(problem),
  }));
  return { status: desired.status(undefined), events, fallBackRecord: desired.record?.recording };
}

const [input, output] = process.argv.slice(2);
writeFileSync(output, "");
for (const line of readFileSync(input, "utf8").trimEnd().split("\n"))
  appendFileSync(output, `${JSON.stringify(record(JSON.parse(line)))}\n`);

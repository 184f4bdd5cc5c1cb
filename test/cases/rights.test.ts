/* Holds the chart's RBAC to the table of kinds. The manifests are the chart with its defaults, which another test ensures. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { resources } from "../../src/api/index.ts";
import { defaultSettings } from "../../src/config/index.ts";
import { everyKind } from "../../src/dag/index.ts";
import { WORKLOAD_TYPES } from "../../src/fleet/workloads.ts";

const manifests = parseAllDocuments(
  readFileSync(new URL("../../deploy/manifests/bulkhead.yaml", import.meta.url), "utf8"),
).map((document) => document.toJS());

// The chart always passes --ingress-class-name.
const settings = {
  ...defaultSettings,
  routing: { ...defaultSettings.routing, ingressClasses: ["bulkhead"] },
};
const nameOf = ({ group, plural }) => `${group}/${plural}`;

function granted(verb, roleKind = "ClusterRole") {
  const isOfController = (object) =>
    object?.kind === roleKind && !/:(view|settings-readers)$/.test(object.metadata.name);
  const rules = manifests.flatMap((object) => (isOfController(object) ? object.rules : []));
  return rules
    .filter(({ verbs }) => verbs.includes(verb))
    .flatMap((rule) =>
      rule.apiGroups.flatMap((group) => rule.resources.map((plural) => nameOf({ group, plural }))),
    );
}

test.for(["list", "watch"])("the chart may %s the kinds that we watch, and no others", (verb) => {
  const watched = everyKind.filter((kind) => !kind.isUnused?.(settings)).map(({ type }) => type);
  const listedOnce = verb === "list" ? [resources.ingressClass] : [];
  const expected = [...watched, ...listedOnce, ...WORKLOAD_TYPES, resources.pod, resources.crd];
  expect(new Set(granted(verb))).toEqual(new Set(expected.map(nameOf)));
});

test("the chart may patch the status of the kinds whose status we write, and no others", () => {
  const expected = everyKind.filter((kind) => kind.hasStatus).map(({ type }) => `${nameOf(type)}/status`);
  expect(new Set(granted("patch").filter((name) => name.endsWith("/status")))).toEqual(new Set(expected));
});

test("a kind that is watched in our own namespace too is granted there", () => {
  const expected = everyKind.filter((kind) => kind.inOwnNamespace).map(({ type }) => nameOf(type));
  expect(granted("watch", "Role")).toEqual(expect.arrayContaining(expected));
});

test("the view role gains every custom kind whose status we write, and no role for users allows a write", () => {
  const named = (end) => manifests.filter((object) => object?.rules && object.metadata.name.endsWith(end));
  const [view] = named(":view");
  const custom = everyKind.filter(({ hasStatus, type }) => hasStatus && type !== resources.ingress);
  expect(view.metadata.labels["rbac.authorization.k8s.io/aggregate-to-view"]).toBe("true");
  expect(view.rules.flatMap((rule) => rule.resources.map((plural) => `${rule.apiGroups}/${plural}`))).toEqual(
    expect.arrayContaining(custom.map(({ type }) => nameOf(type))),
  );
  const verbs = [view, ...named(":settings-readers")].flatMap(({ rules }) =>
    rules.flatMap((rule) => rule.verbs),
  );
  expect(new Set(verbs)).toEqual(new Set(["get", "list", "watch"]));
});

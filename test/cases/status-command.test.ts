/* `status` and `wait` on statuses that a test cluster does not easily show. test/inspect/status.test.ts has the real parts. */
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { completions } from "../../src/cli/complete.ts";
import { searchFor } from "../../src/cli/installations.ts";
import { ClusterUnreachable } from "../../src/inspect/object-reader.ts";
import { clusterStatus } from "../../src/inspect/status/index.ts";
import { findKind, readTargets, STATUS_KINDS } from "../../src/inspect/status/kinds.ts";
import { printStatus } from "../../src/inspect/status/print.ts";
import { Waiter } from "../../src/inspect/status/wait.ts";
import { asJson, paintFor } from "../../src/inspect/terminal.ts";
import { error, warning } from "../../src/model/index.ts";
import { fromFaults, resolvedRefs, subCondition } from "../../src/status/conditions.ts";
import { withWarnings } from "../../src/status/gateway/conditions.ts";
import { NO_READY_ENVOY } from "../../src/status/gateway/programmed.ts";
import {
  CONTROLLER,
  gateway,
  gatewayClass,
  gatewayObject,
  httpRoute,
  parent,
} from "../cluster/gateway-objects.ts";
import { ingress, ingressClass, labelledNamespace, root } from "../cluster/objects.ts";
import { memorySource, published } from "../support/memory-source.ts";

const READY = { type: "Ready", status: "True", reason: "Ready" };
const current = (conditions) => conditions.map((one) => ({ observedGeneration: 1, ...one }));
const writtenBy = (installation: string) => ({ managedFields: [{ manager: `bulkhead/${installation}` }] });

function proxy(key: string, metadata = {}, conditions: object[] = [resolvedRefs([]), READY]) {
  return {
    ...root(key, "a.test", {}, { ...writtenBy("a/one"), ...metadata }),
    status: { conditions: current(conditions) },
  };
}

function answeredRoute(conditions: object[], controllerName = CONTROLLER, metadata = {}) {
  const parents = [{ parentRef: parent("edge/public"), controllerName, conditions: current(conditions) }];
  return { ...httpRoute("shop/a", "edge/public", undefined, [], metadata), status: { parents } };
}

function status(objects, { mayRead = undefined, args = [], ...query } = {}) {
  return clusterStatus(
    memorySource(objects, mayRead),
    {
      targets: readTargets(args),
      namespace: undefined,
      ownNamespace: "shop",
      allNamespaces: false,
      ...query,
    },
    searchFor({}),
  );
}

async function brief(objects, options?) {
  const { result, findings } = await status(objects, options);
  return [result, ...findings.map(({ severity, object, code }) => `${severity} ${object} ${code}`)];
}

function wait(source, target: string, { timeout = 0, onProgress = () => {} } = {}) {
  return new Waiter(source, searchFor({}), {
    targets: readTargets([target]),
    namespace: "shop",
    timeout,
    onProgress,
  }).wait();
}

const one = published("a/one");
const inShop = (_plural: string, namespace?: string) => namespace === "shop";

test("each fault in a condition's message is one finding, and those that do not fit are counted", async () => {
  const problems = [
    ...[0, 1, 2, 3, 4].map((index) =>
      error("GatewayError/BackendNotFound", ["spec", "rules", index], "a; b"),
    ),
    warning("SpecError/IgnoredField", ["spec", "hostnames"], "is ignored"),
  ];
  const blocked = { ...resolvedRefs(problems), type: "Ready", reason: "Blocked" };
  const accepted = withWarnings(fromFaults("Accepted", [], "Attached"), problems);
  const { findings } = await status([answeredRoute([accepted, resolvedRefs(problems), blocked])]);
  expect(findings.map(({ severity, field, message }) => `${severity} ${field} ${message}`)).toEqual([
    "error spec.rules[0] a; b",
    "error spec.rules[1] a; b",
    "error spec.rules[2] a; b",
    "warning undefined has 2 more faults than a condition lists",
    "warning spec.hostnames is ignored",
  ]);
});

test("a tenant's text cannot drive the terminal, in text or in JSON", async () => {
  const hostile = "\u001b[2J\r\n\u009b31m\u202eerror: forged";
  const result = await status([
    answeredRoute([{ ...READY, status: "False", reason: hostile, message: hostile }]),
  ]);
  const text = printStatus(result, paintFor({}, {}));
  expect(text.split("\n")).toHaveLength(4);
  expect(`${text}${asJson(result)}`.replaceAll("\n", "")).toMatch(/^[ -~]*$/);
  expect(JSON.parse(asJson(result)).findings[0].message).toBe(hostile);
});

test("objects that another controller has answered are not blamed, even if it reports a fault", async () => {
  const refused = { type: "Accepted", status: "False", reason: "NoMatchingParent", message: "no" };
  const objects = [
    proxy("shop/contour", { managedFields: [] }, [
      { type: "Valid", status: "False", errors: [{ message: "no" }] },
    ]),
    {
      ...ingress("shop/b", "b.test", [], { ingressClassName: "gce" }),
      status: { loadBalancer: { ingress: [{ ip: "10.0.0.1" }] } },
    },
    answeredRoute([refused], "example.com/other"),
    { ...answeredRoute([refused], "example.com/other", { name: "included" }), spec: {} },
    { ...gateway("shop/c", { gatewayClassName: "other" }), status: { conditions: current([refused]) } },
  ];
  for (const mayRead of [undefined, inShop])
    expect(await status(objects, { mayRead })).toMatchObject({ result: "ok", foreign: 5, findings: [] });
});

test("an object that nobody has answered is a fault, also after an edit that leaves its old status behind", async () => {
  expect(
    await brief([
      ...one,
      gatewayClass("bulkhead"),
      proxy("shop/edited", { generation: 2 }),
      proxy("shop/reclassed", { annotations: { "kubernetes.io/ingress.class": "bulkhaed" } }),
      ingress("shop/new", "a.test", []),
      gatewayObject("HTTPRoute", "shop/alone", {}),
      gatewayObject("HTTPRoute", "shop/kind", { parentRefs: [{ kind: "gateway", name: "a" }] }),
    ]),
  ).toEqual([
    "faults",
    "error GatewayClass bulkhead NoAnswer",
    "error HTTPProxy shop/edited NoAnswer",
    "error HTTPProxy shop/reclassed ClassNotFound",
    "error HTTPRoute shop/alone NoParent",
    "error HTTPRoute shop/kind ParentNotFound",
    "error Ingress shop/new NoAnswer",
  ]);
  const narrow = published("a/one", { flags: { watchNamespaces: ["blog"] } });
  expect(await brief([...narrow, root("shop/a", "a.test")])).toEqual([
    "faults",
    "error HTTPProxy shop/a NotWatched",
  ]);
});

test("what an installation chose to leave to others is theirs", async () => {
  const flags = { ingressClassName: ["edge"], defaultClasses: true, unclassedIngresses: "auto" };
  const objects = [ingressClass("nginx", "k8s.io/ingress-nginx"), ingress("shop/a", "a.test", [])];
  const choosing = (leftToOthers) => brief([...published("a/one", { flags, leftToOthers }), ...objects]);
  expect(await choosing("UnclassedIngresses")).toEqual(["ok"]);
  expect(await choosing("Nothing")).toEqual(["faults", "error Ingress shop/a NoAnswer"]);
});

test("what could not be read is never called well", async () => {
  const mayRead = (plural: string, namespace?: string) => namespace === "shop" && plural !== "httproutes";
  const partial = await status([proxy("shop/a")], { mayRead });
  expect(partial).toMatchObject({ result: "incomplete", namespace: "shop", unchecked: ["httproutes"] });
  expect(printStatus(partial, paintFor({}, {}))).not.toContain("in full");
  expect(await brief([proxy("shop/a")], { mayRead, args: ["proxies"] })).toEqual(["ok"]);
  expect(await brief([proxy("shop/a")], { mayRead: inShop, allNamespaces: true })).toEqual(["incomplete"]);

  const beside = published("a/one", { file: { ingressNginx: { classes: ["nginx"], mode: "beside" } } });
  expect(await brief([...beside, ingress("shop/a", "a.test", [], { ingressClassName: "nginx" })])).toEqual([
    "incomplete",
    "warning Ingress shop/a NoStatus",
  ]);
});

test("of two installations, only the one without a leader makes its objects stale", async () => {
  const two = published("b/two", { flags: { ingressClassName: ["two"] }, lease: { holderIdentity: null } });
  const ofTwo = proxy("blog/b", {
    ...writtenBy("b/two"),
    annotations: { "kubernetes.io/ingress.class": "two" },
  });
  const objects = [...one, ...two, proxy("shop/a"), ofTwo];
  expect(await brief(objects)).toEqual(["faults", "error Bulkhead b/two NoLeader"]);
  expect(await brief(objects, { namespace: "shop" })).toEqual(["ok"]);
});

test("a Lease that looks expired is a stopped leader, unless it is renewed while we watch", async () => {
  const expired = (leaseDurationSeconds) =>
    published("a/one", { lease: { leaseDurationSeconds, renewTime: "2020-01-01T00:00:00Z" } });
  expect(await brief([...expired(1), proxy("shop/a")])).toEqual(["faults", "error Bulkhead a/one NoLeader"]);

  const [configMap, lease] = expired(30);
  let second = 10;
  const renewed = {
    ...lease,
    get spec() {
      return { ...lease.spec, renewTime: `2020-01-01T00:00:${second++}Z` };
    },
  };
  expect(await brief([configMap, renewed, proxy("shop/a")])).toEqual(["ok"]);
});

test("wait does not take the last generation's Ready, nor one parent's for all", async () => {
  const twoParents = {
    ...answeredRoute([READY]),
    spec: { parentRefs: [parent("edge/public"), parent("edge/pubilc")] },
  };
  const source = memorySource([...one, proxy("shop/a", { generation: 2 }), twoParents]);
  expect(await wait(source, "proxy/a")).toMatchObject({ ready: false, findings: [{ code: "NoAnswer" }] });
  expect(await wait(source, "httproute/a")).toMatchObject({
    ready: false,
    findings: [{ field: "spec.parentRefs[1]" }],
  });
});

test("a child's fault is one finding on its parent and does not hold up wait, but an expired certificate does", async () => {
  const showing = (problem, ...more) => [
    { type: "Valid", warnings: [subCondition(problem)] },
    resolvedRefs([]),
    READY,
    ...more,
  ];
  const ofChild = warning(
    "IncludeError/ChildHasErrors",
    ["spec", "includes", 0],
    "HTTPProxy blog/b has errors",
  );
  const dropped = {
    type: "PartiallyInvalid",
    status: "True",
    reason: "DroppedRule",
    message: "Dropped Rule: a",
  };
  const expired = warning(
    "TLSError/CertificateExpired",
    ["spec"],
    'the certificate in Secret "a" expired on 2020-01-01',
  );
  const objects = [
    ...one,
    proxy("shop/a", {}, showing(ofChild, dropped)),
    proxy("shop/b", {}, showing(expired)),
  ];
  expect(await brief(objects)).toEqual([
    "faults",
    "error HTTPProxy shop/a ChildHasErrors",
    "error HTTPProxy shop/b CertificateExpired",
  ]);
  expect(await wait(memorySource(objects), "proxy/a")).toMatchObject({
    ready: true,
    findings: [{ severity: "warning" }],
  });
  expect(await wait(memorySource(objects), "proxy/b")).toMatchObject({ ready: false });
});

test("a Gateway that is programmed shows the warning about its Pods", async () => {
  const message = `${CONTROLLER}: Envoy is configured for it. Warning: its rollout is stuck`;
  const conditions = current([{ type: "Programmed", status: "True", reason: "Programmed", message }]);
  expect(await status([{ ...gateway("shop/a"), status: { conditions } }])).toMatchObject({
    result: "ok",
    findings: [{ severity: "warning", message: "its rollout is stuck" }],
  });
});

test("wait outlasts a missing object and an outage of the API server", async () => {
  const objects = [...one];
  const source = memorySource(objects);
  let failures = 0;
  const failing = {
    ...source,
    get: (...args) => (failures-- > 0 ? Promise.reject(new ClusterUnreachable("down")) : source.get(...args)),
  };
  const onProgress = () => {
    objects.push(proxy("shop/a"));
    failures = 1;
  };
  expect(await wait(failing, "proxy/a", { timeout: 200_000, onProgress })).toMatchObject({ ready: true });
});

test("wait gives up at once where no Ready will ever come", async () => {
  const objects = [
    ...one,
    proxy("shop/off", {}, [resolvedRefs([])]),
    answeredRoute([READY], "example.com/other"),
  ];
  const codeFor = async (target) =>
    (await wait(memorySource(objects), target, { timeout: 10 ** 9 })).findings[0].code;
  expect([await codeFor("proxy/off"), await codeFor("httproute/a")]).toEqual([
    "ReadyIsOff",
    "OtherController",
  ]);
});

test("without the settings, a class is ours if we have answered it in that namespace", async () => {
  const classed = (name: string) => ({ annotations: { "kubernetes.io/ingress.class": name } });
  const objects = [
    proxy("shop/answered", classed("edge")),
    proxy("shop/edited", { ...classed("inner"), generation: 2 }),
    ...["edge", "egde", "traefik"].map((name) => ingress(`shop/${name}`, "a.test", [], classed(name))),
  ];
  expect(await brief(objects, { mayRead: inShop })).toEqual([
    "faults",
    "error HTTPProxy shop/edited ClassNotServed",
    "error Ingress shop/edge NoAnswer",
    "error Ingress shop/egde ClassNotServed",
    "warning Ingress shop/traefik ClassNotServed",
  ]);
});

test("without the settings, wait gives an unknown class time to be answered", async () => {
  const metadata = { annotations: { "kubernetes.io/ingress.class": "edge" } };
  const objects = [root("shop/a", "a.test", {}, metadata)];
  const onProgress = () => objects.splice(0, 1, proxy("shop/a", metadata));
  expect(
    await wait(memorySource(objects, inShop), "proxy/a", { timeout: 200_000, onProgress }),
  ).toMatchObject({ ready: true });
});

test("a Ready route is not ready while its Gateway has no Envoy", async () => {
  const message = `${CONTROLLER}: ${NO_READY_ENVOY} yet`;
  const conditions = current([{ type: "Programmed", status: "False", reason: "NoResources", message }]);
  const source = memorySource([
    answeredRoute([READY]),
    { ...gateway("edge/public"), status: { conditions } },
  ]);
  expect(await wait(source, "httproute/a")).toMatchObject({
    ready: false,
    findings: [{ code: "ParentNotProgrammed" }],
  });
});

test("a mistyped namespace is not a healthy one", async () => {
  const objects = [labelledNamespace("shop", {})];
  await expect(status(objects, { namespace: "shpo" })).rejects.toThrow("does not exist; did you mean shop?");
  expect(await brief(objects, { namespace: "shop" })).toEqual(["ok"]);
});

test("a release that publishes nothing counts as running while it holds the election's Lease", async () => {
  const election = { ...one[1], metadata: { namespace: "a", name: "one" } };
  const left = published("a/one", { lease: { holderIdentity: null } });
  expect(await brief([...left, election, proxy("shop/a")])).toEqual(["ok"]);
});

test("kinds are spelt as for kubectl", () => {
  const read = (...args: string[]) => readTargets(args).map(({ kind, name }) => `${kind.type.kind} ${name}`);
  expect(
    read(
      "ing/a",
      "Ingress.networking.k8s.io/b.c",
      "httproutes.v1.gateway.networking.k8s.io/d",
      "gtw.gateway/e",
    ),
  ).toEqual(["Ingress a", "Ingress b.c", "HTTPRoute d", "Gateway e"]);
  expect(read("proxy", "a", "b")).toEqual(["HTTPProxy a", "HTTPProxy b"]);
  expect(() => read("httprout/a")).toThrow("did you mean httproute?");
  expect(() => read("gateway.networking.istio.io/a")).toThrow("no status on the kind");
  expect(() => read("ingress/shop/a")).toThrow("--namespace");

  const crds = readdirSync("deploy/crds").map(
    (file) => parse(readFileSync(`deploy/crds/${file}`, "utf8")).spec.names,
  );
  for (const { kind, shortNames } of crds.filter((names) =>
    STATUS_KINDS.some(({ type }) => type.kind === names.kind),
  ))
    for (const short of shortNames) expect(findKind(short)?.type.kind).toBe(kind);
});

test("completion offers commands, flags, their values and kinds", async () => {
  const offers = (line: string) => completions(line.split(" "));
  expect(await offers("st")).toEqual(["status"]);
  expect(await offers("wait --ti")).toEqual(["--timeout"]);
  expect(await offers("status -o ")).toEqual(["text", "json"]);
  expect(await offers("check --output=g")).toEqual(["--output=github"]);
  expect(await offers("wait http")).toEqual(["httpproxy/", "httproute/"]);
  expect(await offers("wait --kubeconfig missing ing/")).toEqual([]);
  expect(await offers("check deploy")).toEqual([]);
});

/* `explain` against a real Envoy, and `check` against the status that `serve` writes, on seeded random clusters. */
import fc from "fast-check";
import pLimit from "p-limit";
import { beforeAll, expect, test } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { loadCluster } from "../../src/inspect/dry-run/index.ts";
import { explain, readRequest } from "../../src/inspect/explain/index.ts";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import type { Gate } from "../cluster/gate.ts";
import { CONTROLLER, gateway, gatewayClass, httpRoute, listener, rule } from "../cluster/gateway-objects.ts";
import { endpointSlice, ingress, ingressPath, route, site } from "../cluster/objects.ts";
import { badRegexBeside } from "../support/bad-regex.ts";
import { asYaml, check } from "../support/files.ts";
import { anyGatewayObject, gatewayTree } from "../support/gateway-worlds.ts";
import { envoyFor } from "../support/gateways.ts";
import { ALONE, conditionOf, eventsOn, useCluster } from "../support/stage.ts";
import { anyObject, supportIn, tree } from "../support/worlds.ts";

const cluster = useCluster();
const settings = { ...defaultSettings, gateway: { ...defaultSettings.gateway, bound: "a/g" } };
const WORLDS = Number(process.env.BULKHEAD_WORLDS ?? 6);
const slices = [];
let controller: Controller;
let envoy: Envoy;

beforeAll(async () => {
  await cluster.installGatewayApi();
  controller = await cluster
    .controller({ flags: [ALONE], config: { gateway: { gatewayRef: { namespace: "a", name: "g" } } } })
    .start();
  envoy = await cluster.envoy(controller).start();
  // b/t stays without endpoints.
  for (const key of ["a/s", "a/t", "b/s"])
    slices.push(endpointSlice(key, [(await cluster.pod(key)).address], 8080));
  slices.push(endpointSlice("b/t", [], 8080));
});

function isRefused(object): boolean {
  return check(asYaml(object)).some(({ code }) => code.startsWith("APIServer/"));
}

/** Most random objects are refused by the API server, which would leave little to ask about. */
function isLively({ recorded, support }): boolean {
  const gateways = support.filter(({ kind }) => kind === "Gateway");
  const hasHttp = ({ spec }) => spec.listeners.some(({ protocol }) => protocol.startsWith("HTTP"));
  return (
    gateways.every((one) => hasHttp(one) && !isRefused(one)) &&
    recorded.filter((one) => one.kind === "HTTPRoute" && !isRefused(one)).length > 1
  );
}

/** Applies what the API server takes, and hands over what it has stored. */
async function inCluster(objects, use: (stored) => Promise<void>) {
  const byName = new Map(
    [...objects, ...slices].map((object) => [
      `${object.kind} ${object.metadata.namespace} ${object.metadata.name}`,
      object,
    ]),
  );
  const stored = [];
  for (const {
    metadata: { namespace, name, labels },
    ...body
  } of byName.values()) {
    const object = { ...body, metadata: { namespace, name, labels } };
    const [applied] = await cluster.api.apply(object).catch(() => []);
    expect(isRefused(object), asYaml(object)).toBe(!applied);
    if (applied) stored.push(applied);
  }
  try {
    await use(stored);
  } finally {
    await cluster.api.delete(...stored.filter(({ kind }) => kind !== "Namespace"));
  }
}

/** All that the explanation allows to happen. */
function allowed({ answers, guards }, isWebsocket = false): string[] {
  const ofAnswers = answers.flatMap(({ status, location, backend }) => {
    if (status || !backend) return `${status ?? 0} ${location ?? ""}`;
    const name = `${backend.namespace}/${backend.service}`;
    // The backends speak plain HTTP/1.1 alone.
    if (backend.path === undefined) return ["0 ", name];
    if (isWebsocket) return "101 ";
    return backend.tls || backend.http2 ? ["502 ", "503 "] : `${name} ${backend.path}`;
  });
  return [...ofAnswers, ...(guards.length > 0 ? ["0 ", "401 ", "403 "] : [])];
}

const kindsOfAnswer = new Set();

const WEBSOCKET = { connection: "upgrade", upgrade: "websocket" };

async function explainerOfCluster(fleet = "default") {
  const access = { kubeconfig: cluster.apiServer.kubeconfig(), controllerNamespace: "default" };
  const { dryRun } = await loadCluster(
    { manifests: [], findings: [] },
    { settings, namespace: undefined },
    access,
  );
  return ({ url, method, headers = {} }) => {
    const lines = Object.entries(headers).map((pair) => pair.join(": "));
    return explain(readRequest({ url, method, gateway: fleet, headers: lines }), dryRun);
  };
}

/** In the form of `allowed`. */
async function answerOf(gate: Gate, { url, method, headers = {} }): Promise<string> {
  const {
    status,
    backend,
    body,
    headers: { location = "" },
  } = await gate.request(url, { method, headers });
  return backend ? `${backend} ${JSON.parse(body).path}` : `${status} ${location}`;
}

async function expectSameAnswers(gate: Gate, requests, fleet = "default") {
  const ask = await explainerOfCluster(fleet);
  const limit = pLimit(4);
  const differenceIn = async (sent) => {
    const [explanation, got] = [ask(sent), await answerOf(gate, sent)];
    const [first] = got.split(" ");
    if (!allowed(explanation).some((one) => one === got || one === first))
      return { ...sent, got, expected: allowed(explanation), reason: explanation.reason };
    kindsOfAnswer.add(first.includes("/") ? "backend" : Number(first));
    return [];
  };
  await expect
    .poll(async () => (await Promise.all(requests.map((one) => limit(differenceIn, one)))).flat().slice(0, 3))
    .toEqual([]);
}

async function expectSameProblems(stored) {
  const namespaces = await cluster.api.list("/api/v1/namespaces");
  const given = [
    ...namespaces.map(({ metadata }) => ({ apiVersion: "v1", kind: "Namespace", metadata })),
    ...stored.filter(({ kind }) => kind !== "Namespace"),
  ];
  const findings = check(asYaml(...given), { strict: true, settings }).filter(
    ({ code }) => !code.startsWith("File/"),
  );
  for (const object of stored) {
    const {
      kind,
      metadata: { namespace, name },
    } = object;
    const own = findings.filter((finding) => finding.object === `${kind} ${namespace}/${name}`);
    // Towards a parent that does not exist, a route gets no status.
    const parents = (object.spec?.parentRefs ?? []).map((one) => `${one.kind} ${one.namespace}/${one.name}`);
    const throughParents = findings.filter((finding) => parents.includes(finding.object));
    if ([...own, ...throughParents].some(({ code }) => code.startsWith("Outside/"))) continue;
    const lines = own.map(({ field, message }) => `${field}: ${message}`);
    const errors = lines.filter((_, index) => own[index].severity === "error");
    const status = async () => (await cluster.api.get(object)).status;
    if (kind === "HTTPProxy" || kind === "ExtensionService") {
      const written = async () => {
        const valid = conditionOf(await status(), "Valid");
        return (
          valid && [...(valid.errors ?? []), ...(valid.warnings ?? [])].map(({ message }) => message).sort()
        );
      };
      await expect.poll(written, { message: name }).toEqual(lines.sort());
    } else if (kind === "Ingress") {
      // The placeholder for the bound Gateway claims hostnames that no real Gateway does.
      if (
        !stored.some((other) => other.kind === "Gateway" && other.metadata.namespace === "a") &&
        own.some(({ code }) => code.endsWith("HostTaken"))
      )
        continue;
      for (const line of lines)
        await expect.poll(async () => (await eventsOn(cluster, object)).join()).toContain(line);
    } else if (kind.endsWith("Route")) {
      const shown = async () => {
        const conditions = ((await status())?.parents ?? [])
          .filter(({ controllerName }) => controllerName === CONTROLLER)
          .flatMap((entry) => entry.conditions);
        const hasFault = conditions.some(
          ({ type, status: value }) =>
            type !== "Ready" && value === (type === "PartiallyInvalid" ? "True" : "False"),
        );
        return errors.length > 0
          ? conditions.some(({ message }) => errors.some((line) => message.includes(line)))
          : !hasFault;
      };
      await expect.poll(shown, { message: `${kind} ${name}: ${errors}` }).toBe(true);
    } else if (kind === "Gateway" || kind === "ListenerSet") {
      for (const { message } of own.filter(({ severity }) => severity === "error"))
        await expect
          .poll(async () => JSON.stringify(await status()))
          .toContain(JSON.stringify(message).slice(1, -1));
    }
  }
}

const one = fc.constantFrom;
const name = one("one.test", "one.test", "two.test", "two.test", "three.test", "x.one.test", "y.x.one.test");
const request = fc
  .tuple(
    one("http", "https"),
    name,
    fc.array(one("/x", "/x", "/y", "/z", "/", "/xx"), { maxLength: 3 }),
    one({}, {}, { h: "1" }, { h: "2", g: "g" }, { host: "two.test" }),
  )
  .map(([scheme, host, steps, headers]) => ({ url: `${scheme}://${host}${steps.join("")}`, headers }));

test.for([
  {
    api: "HTTPProxy and Ingress",
    base: tree.map(({ proxies, support }) => [...support, ...proxies]),
    edit: anyObject,
  },
  {
    api: "Gateway API",
    base: gatewayTree
      .filter(isLively)
      .map(({ recorded, support }) => [
        gatewayClass("other", undefined, "example.com/other"),
        ...support,
        ...recorded,
      ]),
    edit: anyGatewayObject,
  },
])(
  "$api: explain gives Envoy's answers, and check the problems in status",
  { timeout: WORLDS * 60_000 },
  async ({ base, edit }) => {
    kindsOfAnswer.clear();
    const worlds = fc.tuple(
      base,
      fc.array(edit, { minLength: 6, maxLength: 10 }),
      fc.array(request, { minLength: 120, maxLength: 120 }),
    );
    for (const [objects, edits, requests] of fc.sample(worlds, { seed: 10, numRuns: WORLDS })) {
      await inCluster([...objects, ...edits], async (stored) => {
        await expectSameProblems(stored);
        await expectSameAnswers(envoy, requests);
        const own = stored.find(({ kind, metadata }) => kind === "Gateway" && metadata.namespace === "b");
        if (!own || !conditionOf((await cluster.api.get(own)).status, "Accepted")?.observedGeneration) return;
        const fleet = await envoyFor(cluster, controller, own);
        await expectSameAnswers(fleet.gate, requests, "b/g");
        await fleet.envoy.program.stop();
      });
    }
    expect([...kindsOfAnswer]).toEqual(expect.arrayContaining(["backend", 0, 404]));
  },
);

test("explain agrees with Envoy on headers, queries, paths, redirects and wildcards", async () => {
  const when = (prefix, condition) => route(prefix, "t", { conditions: [{ prefix }, condition] });
  const header = (prefix, test) => when(prefix, { header: { name: "h", ...test } });
  const query = (prefix, test) => when(prefix, { queryParameter: { name: "q", ...test } });
  const redirect = (prefix, requestRedirectPolicy) => ({ conditions: [{ prefix }], requestRedirectPolicy });
  const routes = [
    header("/1", { notexact: "a" }),
    header("/2", { notexact: "a", treatMissingAsEmpty: true }),
    header("/3", { notpresent: true }),
    header("/4", { contains: "A", ignoreCase: true }),
    header("/5", { regex: "a|b" }),
    header("/6", { notcontains: "a" }),
    query("/7", { exact: "a b" }),
    query("/8", { present: true }),
    query("/9", { suffix: "A", ignoreCase: true }),
    when("/10", { header: { name: ":method", exact: "POST" } }),
    when("/11", { header: { name: "host", exact: "one.test" } }),
    redirect("/12", { scheme: "https", port: 444 }),
    redirect("/13", { hostname: "b.test", path: "/new", statusCode: 301 }),
    redirect("/14", { prefix: "/new" }),
    route("/15", "t", { pathRewritePolicy: { replacePrefix: [{ replacement: "/" }] } }),
    route("/", "s"),
  ].map((entry) => ({ ...entry, permitInsecure: true }));
  const corsPolicy = { allowOrigin: ["https://o.test"], allowMethods: ["PUT"] };
  const tls = { secretName: "tls" };
  const jwtProviders = [{ name: "p", default: true, remoteJWKS: { uri: "http://10.88.0.1:9/" } }];
  const objects = [
    ...supportIn("a"),
    site("a/one", "one.test", { tls, corsPolicy }, routes),
    site("a/any", "*.one.test", { tls }, [route("/", "s")]),
    site("a/jwt", "jwt.one.test", { tls, jwtProviders }, [route("/", "s")]),
    ingress("a/rest", undefined, [ingressPath("/x", "t")]),
  ];
  const preflight = { origin: "https://o.test", "access-control-request-method": "PUT" };
  const requests = [
    ...routes.flatMap((_, index) =>
      ["", "/x?q=a%20b", "?q", "?r=1&q=ba&q=c"].flatMap((end) =>
        [{}, { h: "a" }, { h: "b" }].map((headers) => ({
          url: `http://one.test/${index + 1}${end}`,
          headers,
        })),
      ),
    ),
    ...["///", "//15", "/x/../15/a", "/x/%2e%2e/15/a", "/15//a/./b", "/%31%35", "/15%2Fa", "/a%7eb"].map(
      (path) => ({
        url: `https://one.test${path}`,
      }),
    ),
    ...["x.one.test", "y.x.one.test", "jwt.one.test", "ONE.test", "other.test"].flatMap((host) =>
      ["http", "https"].flatMap((scheme) =>
        [{}, { host: "jwt.one.test" }, { host: "x.one.test:443" }].map((headers) => ({
          url: `${scheme}://${host}/x`,
          headers,
        })),
      ),
    ),
    { url: "http://one.test/10", method: "POST" },
    ...["/", "/12"].map((path) => ({ url: `http://one.test${path}`, method: "OPTIONS", headers: preflight })),
    ...["http", "https"].flatMap((scheme) =>
      ["one.test/", "one.test/12", "x.one.test/", "y.x.one.test/", "none.test/"].flatMap((rest) =>
        [WEBSOCKET, { ...WEBSOCKET, host: "other.test" }].map((headers) => ({
          url: `${scheme}://${rest}`,
          headers,
        })),
      ),
    ),
  ];
  await inCluster(objects, () => expectSameAnswers(envoy, requests));
});

test.for(["/", "/ok"])(
  "beside a valid route for %s, check gives a bad regex the cost that it has in Envoy",
  async (prefix) => {
    const byApi = badRegexBeside(prefix);
    const objects = [...supportIn("a"), gatewayClass("bulkhead"), gateway("a/g"), ...Object.values(byApi)];
    const findings = check(asYaml(...objects), { settings });
    await inCluster(objects, async () => {
      for (const api of Object.keys(byApi)) {
        const { cost } = findings.find((one) => one.object === `${api} a/held` && one.severity === "error");
        const url = `http://${api.toLowerCase()}.test`;
        const said = cost.startsWith("it gets no requests")
          ? "a/s"
          : Number(/ get (\d+), unless/.exec(cost)[1]);
        await expect.poll(() => envoy.outcome(`${url}/other`)).toBe(said);
        await expect.poll(() => envoy.outcome(`${url}/ok`)).toBe("a/s");
      }
    });
  },
);

test("explain gives Envoy's answers for a rule with a filter on one backend", async () => {
  const filters = {
    header: { type: "RequestHeaderModifier", requestHeaderModifier: { set: [{ name: "h", value: "1" }] } },
    cors: { type: "CORS", cors: { allowOrigins: ["https://o.test"], allowMethods: ["PUT"] } },
    rewrite: {
      type: "URLRewrite",
      urlRewrite: { path: { type: "ReplaceFullPath", replaceFullPath: "/$1" } },
    },
    redirect: { type: "RequestRedirect", requestRedirect: { hostname: "b.test" } },
  };
  const beside = (first) => [
    { port: 80, ...first },
    { name: "t", port: 80 },
  ];
  const rules = {
    ...Object.fromEntries(
      Object.entries(filters).map(([path, filter]) => [
        path,
        { backendRefs: beside({ name: "s", filters: [filter] }) },
      ]),
    ),
    both: { filters: [filters.cors], backendRefs: beside({ name: "s", filters: [filters.header] }) },
    missing: { filters: [filters.cors], backendRefs: beside({ name: "missing" }) },
  };
  const listeners = [
    listener("HTTP", 80),
    listener("HTTPS", 443, { tls: { certificateRefs: [{ name: "tls" }] } }),
  ];
  const objects = [
    ...supportIn("a"),
    gatewayClass("bulkhead"),
    gateway("a/g", { listeners }),
    httpRoute(
      "a/r",
      "a/g",
      "one.test",
      Object.entries(rules).map(([path, fields]) => rule(`/${path}`, "s", fields)),
    ),
  ];
  const preflight = (origin) => ({
    method: "OPTIONS",
    headers: { origin, "access-control-request-method": "PUT" },
  });
  const kinds = [{}, { headers: WEBSOCKET }, preflight("https://o.test"), preflight("https://other.test")];
  await inCluster(objects, async () => {
    const ask = await explainerOfCluster();
    for (const url of ["http", "https"].flatMap((scheme) =>
      Object.keys(rules).map((path) => `${scheme}://one.test/${path}`),
    )) {
      for (const request of kinds.map((kind) => ({ url, ...kind }))) {
        // Envoy picks a backend at random, so requests are sent until every predicted answer has been seen.
        const expected = new Set(allowed(ask(request), request.headers === WEBSOCKET));
        const sample = async () =>
          new Set(await Promise.all(Array.from({ length: 12 }, () => answerOf(envoy, request))));
        await expect.poll(sample, { message: JSON.stringify(request) }).toEqual(expected);
      }
    }
  });
});

/* What keeps a request from coming in by another way, as the encoded resources have it. test/tenancy asks a real Envoy. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { isRedirectTarget } from "../../src/envoy/routes/metadata.ts";
import { otherSpellings, otherSpellingsRegex } from "../../src/model/index.ts";
import { createCa } from "../../src/pki/issue.ts";
import { decode } from "../../src/proto/index.ts";
import { resourceMessages } from "../../src/proto/resource.ts";
import {
  gateway,
  gatewayClass,
  gatewayRoute,
  httpRoute,
  httpsListener,
  listener,
  parent,
  rule,
} from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, route, service, site, tlsSecret } from "../cluster/objects.ts";
import { asYaml, explainer } from "../support/files.ts";
import { Offline } from "../support/offline.ts";

const pair = await createCa("any");
const tls = { secretName: "tls" };
const bound = { ...defaultSettings, gateway: { ...defaultSettings.gateway, bound: "web/g" } };
const support = [gatewayClass("bulkhead"), service("web/a"), tlsSecret("web/tls", pair)];

function decodeAll(controller: Offline, type: "routes" | "listener") {
  return controller.pipeline.translation.resources
    .flatMap((table) => [...table.entries()])
    .flatMap(([, resource]) =>
      resource.type === type ? [decode(resourceMessages[type], resource.body)] : [],
    );
}

/** The ways to get a filter chain for a name. */
const chains = {
  HTTPProxy: (id, name) => ({ objects: [site(`web/${id}`, name, { tls }, [route("/", "a")])] }),
  passthrough: (id, name) => ({
    objects: [
      site(`web/${id}`, name, { tls: { passthrough: true } }, [], {
        tcpproxy: { services: [{ name: "a", port: 80 }] },
      }),
    ],
  }),
  Ingress: (id, name) => ({
    objects: [ingress(`web/${id}`, name, [ingressPath("/", "a")], { tls: [{ hosts: [name], ...tls }] })],
  }),
  HTTPRoute: (id, name) => ({
    listener: httpsListener(name, "tls", { name: id }),
    objects: [
      gatewayRoute("HTTPRoute", `web/${id}`, "web/g", {
        parentRefs: [parent("web/g", { sectionName: id })],
        rules: [rule("/", "a")],
      }),
    ],
  }),
  TLSRoute: (id, name) => ({
    listener: listener("TLS", 443, { name: id, hostname: name, tls: { mode: "Passthrough" } }),
    objects: [],
  }),
};
const kinds = Object.keys(chains);
const terminating = ["HTTPProxy", "Ingress", "HTTPRoute"];

/** Each chain is a kind, its hostname, and a name that selects it. */
const pairings = [
  ...terminating.flatMap((outer) =>
    kinds.flatMap((inner) => [
      [
        [outer, "*.x.test", "b.x.test"],
        [inner, "a.x.test", "a.x.test"],
      ],
      [
        [outer, "*.x.test", "b.x.test"],
        [inner, "*.a.x.test", "b.a.x.test"],
      ],
      [
        [outer, "b.x.test", "b.x.test"],
        [inner, "a.y.test", "a.y.test"],
      ],
    ]),
  ),
  ...kinds.map((inner) => [
    ["HTTPRoute", undefined, "b.x.test"],
    [inner, "*.y.test", "a.y.test"],
  ]),
  ...kinds.map((inner) => [
    ["HTTPRoute", undefined, "b.x.test"],
    [inner, "a.y.test", "a.y.test"],
  ]),
];

test.for(pairings)("%j and %j answer 421 for each other's Host, and no table has a domain twice", (both) => {
  const made = both.map(([kind, hostname], index) => chains[kind](`n${index}`, hostname));
  const listeners = [listener("HTTP", 80), ...made.flatMap((one) => one.listener ?? [])];
  const objects = [...support, gateway("web/g", { listeners }), ...made.flatMap((one) => one.objects)];
  const explain = explainer(asYaml(...objects), bound);
  for (const [[kind, , name], [, , other]] of [both, both.toReversed()]) {
    if (!terminating.includes(kind)) continue;
    expect(explain(`https://${name}`).route, name).toBeDefined();
    const { answers } = explain(`https://${name}`, { headers: [`host: ${other}`] });
    expect(answers, `${other} on a connection for ${name}`).toEqual([{ share: 1, status: 421 }]);
  }
  for (const { virtual_hosts = [] } of decodeAll(new Offline(objects, bound), "routes")) {
    const domains = virtual_hosts.flatMap((one) => one.domains);
    expect(domains).toEqual([...new Set(domains)]);
  }
});

test("a TLS host under a Gateway's wildcard costs one of its route tables, among 500 as among 10", () => {
  const secure = (n) => site(`web/app-${n}`, `app-${n}.x.test`, { tls }, [route("/", "a")]);
  const [small, large] = [10, 500].map((size) => {
    const controller = new Offline(
      [
        ...support,
        gateway("web/g", { listeners: [httpsListener("*.x.test", "tls")] }),
        httpRoute("web/all", "web/g", undefined, [rule("/", "a")]),
        ...Array.from({ length: size }, (_, n) => secure(n)),
      ],
      bound,
    );
    const before = controller.pipeline.graph.runs;
    return { sent: controller.apply(secure(9999)), runs: controller.pipeline.graph.runs - before };
  });
  expect(large).toEqual(small);
  expect(large.sent.filter((key) => key.includes("*.x.test"))).toHaveLength(1);
});

test("only the routes of a namespace that follows redirects are their targets, and only while it does", () => {
  const following = site("web/from", "from.test", {}, [route("/", "a", { internalRedirectPolicy: {} })]);
  const controller = new Offline([
    ...support,
    service("other/a"),
    site("web/to", "to.test", {}, [route("/", "a")]),
    site("other/theirs", "theirs.test", {}, [route("/", "a")]),
  ]);
  const targets = () =>
    decodeAll(controller, "routes")
      .flatMap(({ virtual_hosts = [] }) => virtual_hosts)
      .flatMap(({ name, routes = [] }) => (routes.some(isRedirectTarget) ? name : []))
      .sort();
  expect(targets()).toEqual([]);
  controller.apply(following);
  expect(targets()).toEqual(["from.test", "to.test"]);
  controller.delete(following);
  expect(targets()).toEqual([]);
});

test("the regex for a header's other spellings matches the same names as their list", () => {
  const name = fc.stringMatching(/^[ab.*]{1,2}([-_][ab+|]{0,2}){0,6}$/);
  fc.assert(
    fc.property(name, (written) => {
      const others = otherSpellings(written);
      const regex = new RegExp(`^(?:${otherSpellingsRegex(written)})$`);
      expect(others).toHaveLength(2 ** (written.split(/[-_]/).length - 1) - 1);
      expect([written, `x${written}`, ...others].filter((one) => regex.test(one))).toEqual(others);
    }),
    { seed: 1 },
  );
});

test("the spellings of header names count towards the size limit", () => {
  const remove = Array.from({ length: 1000 }, (_, n) => `a-b-c-d-${"e".repeat(20)}${n}`);
  const routes = [route("/", "a", { requestHeadersPolicy: { remove } })];
  const controller = new Offline([...support, site("web/wide", "*.wide.test", {}, routes)]);
  expect(controller.problems("web/wide").join()).toContain("TooLarge");
});

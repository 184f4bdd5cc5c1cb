/* The merge of policies, and what Envoy's side does with one that it cannot enforce. */
import { expect, test } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { POLICY_KEYS, policies } from "../../src/dag/policy/index.ts";
import { Invalid } from "../../src/dag/policy/layer.ts";
import { mergePolicy } from "../../src/dag/policy/merge.ts";
import { applyHolds } from "../../src/model/index.ts";
import { createCa } from "../../src/pki/issue.ts";
import { gateway, gatewayClass, httpRoute, httpsListener, rule } from "../cluster/gateway-objects.ts";
import { root, route, service, tlsSecret } from "../cluster/objects.ts";
import { Offline } from "../support/offline.ts";

const [served] = new Offline([
  service("web/a"),
  root("web/site", "site.test", { routes: [route("/", "a")] }),
]).host("site.test").routes;
const invalid = new Invalid("is invalid");

test.for(POLICY_KEYS)(
  "an invalid %s holds its route if it controls access, and is left out if not",
  (key) => {
    const expected = policies[key].controlsAccess ? ["held", "respond"] : ["serving", "forward"];
    for (const [outer, own] of [
      [{ [key]: invalid }, {}],
      [{}, { [key]: invalid }],
    ]) {
      const { verdict, action, policy } = mergePolicy(served, { layers: [outer] }, own);
      expect([verdict, action.kind, policy]).toEqual([...expected, {}]);
    }
  },
);

test("the innermost layer wins, false switches a policy off, and scripts add up", () => {
  const outer = { tracing: { samplingPercent: 1 }, websockets: true, lua: { host: "h" } };
  const own = { tracing: { samplingPercent: 2 }, websockets: false, lua: { route: "r" } };
  expect(mergePolicy(served, { layers: [outer] }, own).policy).toEqual({
    tracing: { samplingPercent: 2 },
    lua: { host: "h", route: "r" },
  });
  expect(mergePolicy(served, { layers: [{ lua: invalid }] }, own).verdict).toBe("held");
});

test("a route carries an outer IP filter unless the virtual host has that very one", () => {
  const ipFilter = { action: "ALLOW", ranges: [] };
  expect(mergePolicy(served, { layers: [{ ipFilter }] }, {}).policy).toEqual({ ipFilter });
  expect(mergePolicy(served, { layers: [{ ipFilter }], shared: { ipFilter } }, {}).policy).toEqual({});
});

const tls = tlsSecret("web/tls", await createCa("web"));
const server = { upstream: served.action.backends[0].upstream, isRequired: true };
const UNENFORCEABLE = {
  jwt: { provider: "p", onlyOn: "https" },
  extAuth: { server, context: [], onlyOn: "https" },
  globalExtAuth: { server, context: [] },
  globalRateLimit: { service: server, descriptors: [] },
  lua: { route: "x" },
};

test.for(Object.entries(UNENFORCEABLE))(
  "%s fails its own route where the filter chain lacks its filter",
  ([key, value]) => {
    const objects = [
      service("web/a"),
      tls,
      root("web/site", "site.test", {
        tls: { secretName: "tls" },
        routes: [route("/private", "a"), route("/", "a")],
      }),
      gatewayClass("bulkhead"),
      gateway("web/g", { listeners: [httpsListener("site.test", "tls")] }),
      httpRoute("web/r", "web/g", "site.test", [rule("/private", "a"), rule("/", "a")]),
    ];
    const { model, translation } = new Offline(objects, defaultSettings, () => undefined).pipeline;
    const hosts = [...model.hosts.entries()]
      .map(([, host]) => host)
      .filter(({ routes }) => routes.length > 0);
    const outcomes = hosts.map(({ routes: [first, second], ...rest }) => {
      const host = { ...rest, routes: [{ ...first, policy: { [key]: value } }, second] };
      const { routes } = applyHolds(host, translation.variant(host, defaultSettings.envoy).crashes);
      return routes.map(({ action }) => action.status ?? action.kind);
    });
    expect(outcomes.sort()).toEqual([
      [500, "forward"],
      [503, "forward"],
    ]);
  },
);

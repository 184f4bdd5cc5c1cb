/* Which route tables an edit to a wildcard host reloads. */
import { expect, test } from "vitest";
import { gateway, httpRoute, rule } from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, root, route, service } from "../cluster/objects.ts";
import { settingsWith } from "../support/grant-worlds.ts";
import { Offline } from "../support/offline.ts";

const hosts = (count: number) =>
  Array.from({ length: count }, (_, n) =>
    root(`web/app-${n}`, `app-${n}.test`, { routes: [route("/", "a")] }),
  );
const among = (count: number, ...objects) =>
  new Offline(
    [service("web/a"), gateway("web/edge"), ...hosts(count), ...objects],
    settingsWith({}, "web/edge"),
  );
const tablesIn = (changed: string[]) => changed.filter((key) => key.startsWith("routes:"));
const wildcard = (...routes) => root("web/wild", "*.test", { routes });

test.for(
  Object.entries({
    "an HTTPProxy": (path) => wildcard(route(path, "a")),
    "an Ingress": (path) => ingress("web/wild", "*.test", [ingressPath(path, "a")]),
    "an Ingress with no host": (path) => ingress("web/wild", undefined, [ingressPath(path, "a")]),
    "an HTTPRoute": (path) => httpRoute("web/wild", "web/edge", "*.test", [rule(path, "a")]),
    "an HTTPRoute with no hostname": (path) =>
      httpRoute("web/wild", "web/edge", undefined, [rule(path, "a")]),
  }),
)("among many hosts, an edit to the wildcard of %s reloads one table", ([, withPath]) => {
  const controller = among(130, withPath("/x"));
  expect(tablesIn(controller.apply(withPath("/y")))).toEqual(["routes:ingress_http/wildcards"]);
});

test("a new access control changes no stub, so no order of arrival leaves it out", () => {
  const controller = among(130, wildcard(route("/", "a")));
  const policies = {
    ipAllowPolicy: [{ cidr: "10.0.0.0/8", source: "Peer" }],
    rateLimitPolicy: { local: { requests: 1, unit: "hour" } },
  };
  const changed = controller.apply(wildcard(route("/", "a"), route("/admin", "a", policies)));
  expect(tablesIn(changed)).toEqual(["routes:ingress_http/wildcards"]);
});

test.for(
  Object.entries({
    "among few hosts": [100, {}],
    "that differ in websockets": [130, { enableWebsockets: true }],
    "that are targets of internal redirects": [130, { internalRedirectPolicy: {} }],
  }),
)("routes %s are in every shard", ([, [count, fields]]) => {
  const withPath = (path) => wildcard(route("/", "a"), route(path, "a", fields));
  expect(tablesIn(among(count, withPath("/x")).apply(withPath("/y")))).toHaveLength(65);
});

/* Who may include another namespace's HTTPProxy, and so serve its backends without its host's access controls. */
import { expect, test } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { child, hostGrant, httpProxy, include, root, route, service } from "../cluster/objects.ts";
import { settingsWith } from "../support/grant-worlds.ts";
import { Offline } from "../support/offline.ts";

const routes = [route("/", "app")];
const grant = hostGrant("pay", ["*.pay.test"], ["pay"]);
const including = (key: string, host: string, target: string) =>
  root(key, host, { includes: [include("/", target)] });
const pages = httpProxy("pay/pages", { routes });
const thief = including("evil/site", "evil.test", "pay/pages");
const answerOn = (offline: Offline, host: string) => offline.answer({ host, path: "/" });

test.for([
  ["includes", [including("pay/site", "www.pay.test", "pay/pages"), pages]],
  [
    "includes through another child",
    [
      including("pay/site", "www.pay.test", "pay/middle"),
      httpProxy("pay/middle", { includes: [include("/", "pay/pages")] }),
      pages,
    ],
  ],
  ["has attached", [root("pay/site", "www.pay.test"), child("pay/pages", ["pay/site"], { routes })]],
] as const)(
  "a child that a granted host %s is closed to other namespaces while the grant lasts",
  ([, objects]) => {
    const offline = new Offline([service("pay/app"), ...objects, thief]);
    expect(answerOn(offline, "evil.test")).toBe("pay/app");
    offline.apply(grant);
    expect([answerOn(offline, "evil.test"), answerOn(offline, "www.pay.test")]).toEqual([502, "pay/app"]);
    expect(offline.problems("evil/site")).toEqual(["error IncludeError/IncludeNotAllowed spec.includes[0]"]);
    offline.apply(hostGrant("both", ["*.pay.test"], ["evil"]));
    expect(answerOn(offline, "evil.test")).toBe("pay/app");
  },
);

test("a child that the owner delegated to cannot include the owner's other children", () => {
  const offline = new Offline([
    service("pay/app"),
    grant,
    pages,
    including("pay/staff", "staff.pay.test", "pay/pages"),
    including("pay/site", "www.pay.test", "evil/part"),
    httpProxy("evil/part", { includes: [include("/", "pay/pages")] }),
  ]);
  expect(answerOn(offline, "www.pay.test")).toBe(502);
});

test("the same applies to tcpproxy", () => {
  const passingTo = (key: string, host: string) =>
    root(key, host, { tls: { passthrough: true }, tcpproxy: { include: { name: "db", namespace: "pay" } } });
  const offline = new Offline([
    service("pay/app"),
    grant,
    httpProxy("pay/db", { tcpproxy: { services: [{ name: "app", port: 80 }] } }),
    passingTo("pay/site", "db.pay.test"),
    passingTo("evil/site", "evil.test"),
  ]);
  expect(["db.pay.test", "evil.test"].map((name) => offline.host(name).l4.backends.length)).toEqual([1, 0]);
  expect(offline.problems("evil/site")).toEqual([
    "error TCPProxyIncludeError/IncludeNotAllowed spec.tcpproxy.include",
  ]);
});

test("including a child in one's own granted host does not take it from another parent", () => {
  const portal = including("edge/site", "portal.test", "pay/pages");
  const offline = new Offline([
    service("pay/app"),
    hostGrant("evil", ["evil.test"], ["evil"]),
    pages,
    portal,
    thief,
  ]);
  expect(answerOn(offline, "portal.test")).toBe("pay/app");
});

test("the administrator can deny such includes to all namespaces but some", () => {
  const allowed = defaultSettings.routing.limits.everywhere;
  const everywhere = { ...allowed, features: { ...allowed.features, crossNamespaceInclude: false } };
  const offline = new Offline(
    [
      service("pay/app"),
      pages,
      thief,
      including("edge/site", "portal.test", "pay/pages"),
      including("pay/site", "www.pay.test", "pay/pages"),
    ],
    settingsWith({ limits: { everywhere, byNamespace: new Map([["edge", allowed]]) } }),
  );
  expect(["evil.test", "portal.test", "www.pay.test"].map((host) => answerOn(offline, host))).toEqual([
    502,
    "pay/app",
    "pay/app",
  ]);
});

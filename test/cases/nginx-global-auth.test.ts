/* The `global-auth-*` keys of ingress-nginx's ConfigMap, and its default IP lists. */
import { expect, test } from "vitest";
import { object, service } from "../cluster/objects.ts";
import { nginxObject, nginxSettings, problemsOfIngress } from "../support/nginx.ts";
import { Offline } from "../support/offline.ts";

const GLOBAL = {
  "global-auth-url": "https://sso.test:8443/check",
  "global-auth-signin": "https://sso.test/in",
};
const OWN = { "auth-url": "http://auth/" };
const STRICT = { limits: { features: { disableAuthorization: "deny" } } };

function compile(data: object, annotations: Record<string, string> = {}, config: object = {}, ...more) {
  const offline = new Offline(
    [
      object("v1", "ConfigMap", "nginx/config", { data }),
      ...["shop/web", "shop/auth", "team/web"].map((key) => service(key)),
      nginxObject("shop/app", "a.test", { annotations, paths: { "/app": "web" } }),
      ...more,
    ],
    nginxSettings({ configMap: { namespace: "nginx", name: "config" } }, config),
  );
  const routeAt = (path: string) =>
    offline.host("a.test").routes.find(({ match }) => match.path.value === path);
  const { policy, verdict } = routeAt("/app");
  const servers = policy.forwardAuth?.map(({ upstream }) => upstream.dns?.host ?? upstream.service);
  return { routeAt, policy, verdict, servers, problems: problemsOfIngress(offline, "shop/app").join("\n") };
}

test("the global server needs no entry in the limits, and gives way to an own one or to enable-global-auth", () => {
  const choices = [{}, OWN, { "enable-global-auth": "false" }, { "enable-global-auth": "no" }];
  expect(choices.map((annotations) => compile(GLOBAL, annotations).servers)).toEqual([
    ["sso.test"],
    ["auth"],
    undefined,
    ["sso.test"],
  ]);
});

test("where the limits deny that, no annotation gets around it", () => {
  const anyone = { satisfy: "any", "whitelist-source-range": "0.0.0.0/0" };
  const choices = [OWN, { "enable-global-auth": "false" }, anyone, { ...OWN, ...anyone }];
  const results = choices.map((annotations) => compile(GLOBAL, annotations, STRICT));
  expect(results.map(({ servers }) => servers)).toEqual([
    ["auth", "sso.test"],
    ["sso.test"],
    ["sso.test"],
    ["sso.test"],
  ]);
  expect(results[1].problems).toContain("limits.features.disableAuthorization");
});

test("a global key that cannot be used closes the Ingress, and is named", () => {
  const { verdict, problems } = compile({ ...GLOBAL, "global-auth-method": "FETCH" });
  expect([verdict, problems]).toEqual([
    "held",
    expect.stringMatching(/administrator must act.*global-auth-method/),
  ]);
});

test("a tenant's host in the global URL must be listed", () => {
  expect(compile({ "global-auth-url": "https://$host/check" }).problems).toContain(
    'add "https://a.test/check"',
  );
});

test("two namespaces under the global server share a host, and an ACME challenge is not checked", () => {
  const challenge = "/.well-known/acme-challenge/token";
  const other = nginxObject("team/app", "a.test", { paths: { "/app/x": "web", [challenge]: "web" } }, 2);
  const { routeAt } = compile(GLOBAL, {}, {}, other);
  expect([routeAt("/app/x").verdict, routeAt(challenge).policy.forwardAuth]).toEqual(["serving", undefined]);
});

test("another namespace's path on the own host is not called without an entry in the limits", () => {
  const proxy = nginxObject("team/proxy", "a.test", { paths: { "/oauth2": "web" } }, 2);
  expect(compile({}, { "auth-url": "https://$host/oauth2/auth" }, {}, proxy).problems).toContain(
    "limits.allowedURLs",
  );
});

test("each IP list of an Ingress replaces the ConfigMap's of the same kind", () => {
  const defaults = { "whitelist-source-range": "10.0.0.0/8", "denylist-source-range": "10.0.0.1" };
  const listsOf = (annotations = {}) => {
    const { and = [], ...first } = compile(defaults, annotations).policy.ipFilter;
    return [first, ...and].map(({ action, ranges }) => `${action} ${ranges[0].address}`);
  };
  expect(listsOf()).toEqual(["ALLOW 10.0.0.0", "DENY 10.0.0.1"]);
  expect(listsOf({ "allowlist-source-range": "192.0.2.0/24" })).toEqual(["ALLOW 192.0.2.0", "DENY 10.0.0.1"]);
  expect(listsOf({ "whitelist-source-range": "0.0.0.0/0,::/0" })).toEqual(["DENY 10.0.0.1"]);
  expect(compile({ "whitelist-source-range": "office" }).verdict).toBe("held");
});

/* Small objects that would grow to gigabytes, or take minutes to compile. */
import { expect, test } from "vitest";
import { gateway, gatewayClass, gatewayRoute, rule } from "../cluster/gateway-objects.ts";
import { httpProxy, include, ingress, ingressPath, root, route, service, site } from "../cluster/objects.ts";
import { asYaml, briefly, check } from "../support/files.ts";
import { Offline } from "../support/offline.ts";

const times = (count: number, make) => Array.from({ length: count }, (_, n) => make(n));
const routes = (count: number) => times(count, (n) => route(`/${n}`, "a"));
const costly = (n: number) => `/${n}${"[a-z]{1,999}".repeat(9)}`;
const large = "x".repeat(16_000);
const largePolicy = { requestHeadersPolicy: { set: times(20, (n) => ({ name: `h${n}`, value: large })) } };

test.for(
  Object.entries({
    "costly regexes": { routes: times(1000, (n) => route("/", "a", { conditions: [{ regex: costly(n) }] })) },
    "a large policy for many backends": {
      routes: [route("/", "a", { ...largePolicy, services: times(100, () => ({ name: "a", port: 80 })) })],
    },
  }),
)("a child with %s is held entirely, and its sibling serves", ([, spec]) => {
  const includes = [include("/large", "web/large"), include("/small", "web/small")];
  const controller = new Offline([
    service("web/a"),
    httpProxy("web/large", spec),
    httpProxy("web/small", { routes: routes(1) }),
    root("web/site", "site.test", { includes }),
  ]);
  expect(controller.problems("web/large")).toEqual(["error SpecError/TooLarge spec"]);
  expect(["/large/0", "/small/0"].map((path) => controller.answer({ host: "site.test", path }))).toEqual([
    503,
    "web/a",
  ]);
});

test.for(
  Object.entries({
    "a large child in many places": [
      times(4000, (n) => include(`/${n}`, "team/child")),
      [route("/", "a", largePolicy)],
    ],
    "large conditions over many routes": [
      [{ name: "child", conditions: times(50, (n) => ({ header: { name: `h${n}`, exact: large } })) }],
      routes(1000),
    ],
    "a costly prefix before many regexes": [
      [include(costly(0), "team/child")],
      times(1000, (n) => route("/", "a", { conditions: [{ regex: `/${n}.*` }] })),
    ],
  }),
)("%s is cut off, without using the quota of another namespace", ([, [includes, ofChild]]) => {
  const controller = new Offline([
    ...["team/a", "other/a"].map((key) => service(key)),
    httpProxy("team/child", { routes: ofChild }),
    httpProxy("team/top", { includes }),
    httpProxy("other/top", { routes: [route("/", "a", largePolicy)] }),
    root("edge/site", "site.test", {
      includes: [include("/team", "team/top"), include("/other", "other/top")],
    }),
  ]);
  expect(controller.problems("team/top").at(-1)).toContain("IncludeError/TreeTooLarge");
  expect(controller.answer({ host: "site.test", path: "/other/" })).toBe("other/a");
});

test("a wildcard counts once for each route table, and large hosts of simple routes fit", () => {
  const problemsOf = (fqdn: string, count: number) =>
    new Offline([service("web/a"), site("web/site", fqdn, {}, routes(count))]).problems("web/site");
  expect([
    problemsOf("site.test", 5000),
    problemsOf("*.site.test", 1000),
    problemsOf("*.site.test", 5000),
  ]).toEqual([[], [], ["error SpecError/TooLarge spec"]]);
});

test("an Ingress loses only its regexes, and an HTTPRoute its rules", () => {
  const paths = [
    ingressPath("/", "a"),
    ...times(20, (n) => ingressPath(costly(n), "a", "ImplementationSpecific")),
  ];
  const matches = times(20, (n) => ({ path: { type: "RegularExpression", value: costly(n) } }));
  const objects = [
    service("web/a"),
    ingress("web/old", "old.test", paths),
    gatewayClass("bulkhead"),
    gateway("web/edge"),
    gatewayRoute("HTTPRoute", "web/new", "web/edge", { rules: [rule("/", "a", { matches })] }),
  ];
  expect(briefly(check(asYaml(...objects)))).toEqual([
    ...times(20, (n) => `error TooLarge spec.rules[0].http.paths[${n + 1}].path`),
    "error TooLarge spec.rules[0]",
  ]);
});

test("an Ingress's paths with no host count once for each route table", () => {
  const problemsOf = (host: string | undefined, paths: object[]) =>
    briefly(check(asYaml(service("web/a"), ingress("web/old", host, paths))));
  const many = times(5000, (n) => ingressPath(`/${n}`, "a"));
  const regexes = times(3, (n) => ingressPath(costly(n), "a", "ImplementationSpecific"));
  const reported = ({ pipeline }: Offline) =>
    pipeline.reports.ingresses.get("web/old").problems.map(({ code }) => code);
  expect([problemsOf("old.test", regexes).length, problemsOf(undefined, regexes).length]).toEqual([0, 3]);

  const controller = new Offline([service("web/a"), ingress("web/old", undefined, many.slice(0, 2000))]);
  expect(reported(controller)).toEqual([]);
  controller.apply(ingress("web/old", undefined, many));
  expect(reported(controller)).toEqual(["SpecError/TooLarge"]);
  expect(controller.host("*").routes.map(({ verdict }) => verdict)).toEqual(["held"]);
});

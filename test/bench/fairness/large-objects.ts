/* Objects of about 1 MB, which is near the most that etcd stores. */
import type { KubeObject } from "../../cluster/api.ts";
import { httpRoute, rule } from "../../cluster/gateway-objects.ts";
import {
  caSecret,
  endpointSlice,
  httpProxy,
  include,
  ingress,
  ingressPath,
  root,
  route,
  service,
} from "../../cluster/objects.ts";
import { EDGE, times } from "./neighbours.ts";

/** They lead to the namespace's Service `app`. Each `version` of a route differs from every other. */
export function largeObjects(
  namespace: string,
  version: number,
  certificate: string,
): Record<string, KubeObject> {
  const regex = (n: number) => ({ conditions: [{ regex: `/${version}/${n}/[a-z]+/(new|edit)` }] });
  const headers = (n: number) =>
    times(16, (index) => ({ name: `x-${index}`, value: `${version}-${n}-`.padEnd(450, "x") }));
  const matches = (first: number) => times(8, (n) => ({ headers: headers(first + n) }));
  return {
    "12,000 routes": root(`${namespace}/routes`, "routes.test", {
      routes: times(12_000, (n) => route(`/${version}/${n}/`, "app")),
    }),
    // Many more would be over the limit on a spec's size, and none would be built.
    "6,000 regexes": root(`${namespace}/regexes`, "regexes.test", {
      routes: times(6000, (n) => route("", "app", regex(n))),
    }),
    "12,000 includes": root(`${namespace}/includes`, "includes.test", {
      includes: times(12_000, (n) => include(`/${version}/${n}/`, `${namespace}/child-${n % 2}`)),
    }),
    "an Ingress": ingress(
      `${namespace}/paths`,
      "paths.test",
      times(10_000, (n) => ingressPath(`/${version}/${n}`, "app")),
    ),
    "an HTTPRoute": httpRoute(
      `${namespace}/matches`,
      EDGE,
      "matches.test",
      times(16, (n) => rule("/", "app", { matches: matches(8 * n) })),
    ),
    "an EndpointSlice": largeSlice(`${namespace}/sliced`),
    "a CA bundle": caSecret(`${namespace}/ca`, {
      certificate: `${certificate.trim()}\n`.repeat(1_000_000 / (certificate.length + 1)),
    }),
  };
}

/** What uses the slice and the bundle, and one of the two children that are included. */
export function besideLargeObjects(namespace: string): KubeObject[] {
  const validated = {
    services: [{ name: "app", port: 80, validation: { caSecret: "ca", subjectName: "app" } }],
  };
  return [
    httpProxy(`${namespace}/child-0`, { routes: [route("/", "app")] }),
    service(`${namespace}/sliced`),
    root(`${namespace}/user`, "user.test", {
      routes: [route("/", "sliced"), route("/validated/", "", validated)],
    }),
  ];
}

/** A slice has at most 1,000 endpoints, so one of 1 MB gives each many addresses. */
function largeSlice(key: string): KubeObject {
  const addressesOf = (n: number) =>
    times(60, (index) => `10.88.${(n * 60 + index) >> 8}.${(n * 60 + index) & 0xff}`);
  return { ...endpointSlice(key, [], 9), endpoints: times(1000, (n) => ({ addresses: addressesOf(n) })) };
}

/* Objects of about 1 MB, which is near the most that etcd stores. Each `version` differs from every other. */
import type { KubeObject } from "../cluster/api.ts";
import { httpRoute, rule } from "../cluster/gateway-objects.ts";
import {
  caSecret,
  endpointSlice,
  httpProxy,
  include,
  ingress,
  ingressPath,
  root,
  route,
} from "../cluster/objects.ts";

export const times = <Item>(count: number, make: (n: number) => Item): Item[] =>
  Array.from({ length: count }, (_, n) => make(n));

/** They lead to the Service `large/app`, and HTTPRoutes attach to this Gateway. */
export const EDGE = "default/edge";

export const LARGE_OBJECTS: Record<string, (version: number) => KubeObject> = {
  "HTTPProxy with many routes": (version) =>
    root("large/routes", "routes.test", { routes: times(12_000, (n) => route(`/${version}/${n}/`, "app")) }),
  "HTTPProxy with many regexes": (version) =>
    root("large/regexes", "regexes.test", {
      routes: times(6000, (n) =>
        route("", "app", { conditions: [{ regex: `/${version}/${n}/[a-z]+/(new|edit)` }] }),
      ),
    }),
  "HTTPProxy with many includes": (version) =>
    root("large/includes", "includes.test", {
      includes: times(12_000, (n) => include(`/${version}/${n}/`, `large/child-${n % 3000}`)),
    }),
  Ingress: (version) =>
    ingress(
      "large/paths",
      "paths.test",
      times(10_000, (n) => ingressPath(`/${version}/${n}`, "app")),
    ),
  "Ingress with many hosts": (version) =>
    ingress("large/hosts", undefined, [], {
      rules: times(7000, (n) => ({
        host: `${n}.hosts.test`,
        http: { paths: [ingressPath(`/${version}`, "app")] },
      })),
    }),
  HTTPRoute: (version) => {
    const headers = (n: number) =>
      times(16, (index) => ({ name: `x-${index}`, value: `${version}-${n}-`.padEnd(450, "x") }));
    const matches = (first: number) => times(8, (n) => ({ headers: headers(first + n) }));
    return httpRoute(
      "large/matches",
      EDGE,
      "matches.test",
      times(16, (n) => rule("/", "app", { matches: matches(8 * n) })),
    );
  },
};

/** The one child that exists of those that `many includes` names. */
export const INCLUDED_CHILD = httpProxy("large/child-0", { routes: [route("/", "app")] });

/** A slice has at most 1,000 endpoints, so one of 1 MB gives each many addresses. */
export function largeSlice(key: string, version: number, port: number): KubeObject {
  const addressesOf = (n: number) =>
    times(60, (index) => `10.${100 + version}.${(n * 60 + index) >> 8}.${(n * 60 + index) & 0xff}`);
  return { ...endpointSlice(key, [], port), endpoints: times(1000, (n) => ({ addresses: addressesOf(n) })) };
}

export function largeCaBundle(key: string, certificate: string): KubeObject {
  return caSecret(key, {
    certificate: `${certificate.trim()}\n`.repeat(1_000_000 / (certificate.length + 1)),
  });
}

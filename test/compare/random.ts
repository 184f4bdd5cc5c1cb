/* Seeded sets of objects that are valid, or nearly always so. */
import fc from "fast-check";
import { httpProxy, ingress, ingressPath } from "../cluster/objects.ts";
import { sometimes } from "../support/worlds.ts";
import { setFrom, VARIABLES } from "./header-variables.ts";
import type { Scenario } from "./pair.ts";
import { CLOSED_PORT, OPEN_PORT } from "./supply.ts";

const one = fc.constantFrom;
const rarely = (...values) => sometimes(one(...values), 5);
const headers = rarely(
  { set: [{ name: "X-Set", value: "50% %CONTOUR_NAMESPACE% %REQ(x-request-id)%" }] },
  { remove: ["x-forwarded-proto", "Content-Type"] },
);
const variables = sometimes(
  fc
    .uniqueArray(one(...VARIABLES), { minLength: 1, maxLength: 3 })
    .map((names) => ({ set: names.map(setFrom) })),
);
const peer = (cidr) => [{ source: "Peer", cidr }];

const forwarding = fc.record({
  services: fc
    .tuple(one("a", "b", "c"), headers, headers, one([], [{ name: "idle", port: 80, weight: 0 }]))
    .map(([name, requestHeadersPolicy, responseHeadersPolicy, standby]) => [
      { name, port: 80, weight: 5, requestHeadersPolicy, responseHeadersPolicy },
      ...standby,
    ]),
  requestHeadersPolicy: fc.oneof(
    headers,
    variables,
    rarely(
      ...["inner.test", "%REQ(x-request-id)%", "%REQ(X-S3-Host)%"].map((value) => ({
        set: [{ name: "Host", value }],
      })),
    ),
  ),
  responseHeadersPolicy: fc.oneof(headers, variables),
  timeoutPolicy: rarely({ response: "7s" }, { response: "infinity" }),
  retryPolicy: rarely({ count: 2, perTryTimeout: "3s" }),
  loadBalancerPolicy: rarely({ strategy: "Cookie" }, { strategy: "Random" }),
  ipDenyPolicy: rarely(peer("10.0.0.0/8"), peer("192.0.2.1")),
});
const healthChecked = fc.record({
  services: fc.tuple(
    fc.record({
      name: one("checked", "checked", "checked-204", "checked-503"),
      port: fc.constant(80),
      protocol: one(undefined, "h2c", "h2", "tls"),
      healthPort: one(undefined, undefined, OPEN_PORT, CLOSED_PORT),
    }),
  ),
  healthCheckPolicy: fc.record({
    path: one("/healthz", "/other?x=1"),
    host: one(undefined, "probe.test"),
    expectedStatuses: one(
      undefined,
      [{ start: 200, end: 204 }],
      [
        { start: 201, end: 300 },
        { start: 503, end: 504 },
      ],
    ),
  }),
});
const action = fc.oneof(
  { arbitrary: healthChecked, weight: 2 },
  { arbitrary: forwarding, weight: 5 },
  one(
    { directResponsePolicy: { statusCode: 418, body: "tea" } },
    { requestRedirectPolicy: { hostname: "moved.test", statusCode: 301 } },
    { requestRedirectPolicy: { path: "/moved", scheme: "https" } },
  ),
);
const path = one(
  { prefix: "/" },
  { prefix: "/a" },
  { prefix: "/a/" },
  { prefix: "/b" },
  { prefix: "/a/b" },
  { exact: "/a" },
  { regex: "/[ab]/.*" },
);
const test = rarely(
  { header: { name: "x-h", exact: "1" } },
  { header: { name: "x-g", notpresent: true } },
  { header: { name: "x-h", notcontains: "2" } },
  { queryParameter: { name: "q", exact: "1" } },
);
const route = fc
  .tuple(test, path, action, rarely(true), rarely("/", "/new", "/new/"))
  .map(([condition, where, fields, permitInsecure, replacement]) => ({
    conditions: [condition, where].filter(Boolean),
    ...fields,
    permitInsecure,
    pathRewritePolicy:
      replacement && "prefix" in where && "services" in fields
        ? { replacePrefix: [{ replacement }] }
        : undefined,
  }));
const routes = fc.array(route, { minLength: 1, maxLength: 4 });
const host = fc.record({
  fqdn: one("site.test", "*.site.test"),
  tls: sometimes(fc.constant({ secretName: "tls" })),
  corsPolicy: rarely({ allowOrigin: ["*"], allowMethods: ["GET"] }),
  ipDenyPolicy: sometimes(fc.constant(peer("10.0.0.0/8")), 8),
});
const tree = fc
  .tuple(host, routes, one("/", "/a", "/b/"), routes)
  .map(([virtualhost, own, prefix, below]) => [
    httpProxy("web/root", {
      virtualhost,
      routes: own,
      includes: [{ name: "child", namespace: "team", conditions: [{ prefix }] }],
    }),
    httpProxy("team/child", { routes: below }),
  ]);

const paths = fc.uniqueArray(
  fc.tuple(
    one("/", "/a", "/a/b", "/b"),
    one("a", "b", "c"),
    one("Prefix", "Exact", "ImplementationSpecific"),
  ),
  { minLength: 2, maxLength: 4, selector: ([text]) => text },
);
const annotations = rarely(
  { "ingress.kubernetes.io/force-ssl-redirect": "true" },
  { "kubernetes.io/ingress.allow-http": "false" },
  { "projectcontour.io/response-timeout": "4s" },
);
const ingresses = fc
  .tuple(one("ingress.test", "*.ingress.test", undefined), paths, annotations, fc.boolean())
  .map(([name, list, own, hasTls]) => {
    const [first, ...others] = list.map((entry) => ingressPath(...entry));
    const tls = hasTls && name ? [{ hosts: [name], secretName: "tls" }] : undefined;
    return [ingress("web/one", name, [first], { tls, annotations: own }), ingress("team/two", name, others)];
  });

export function randomScenarios(seed: number, numRuns: number): Scenario[] {
  const sets = fc.sample(fc.oneof({ arbitrary: tree, weight: 3 }, ingresses), { seed, numRuns });
  // A Service for each health check, since Contour gives those that differ only in host or statuses one cluster.
  let checks = 0;
  return sets.map((objects, index) => ({
    name: `random ${index + 1} of seed ${seed}`,
    objects: JSON.parse(JSON.stringify(objects).replace(/"checked/g, () => `"checked${++checks}`)),
  }));
}

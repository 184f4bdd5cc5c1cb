/* The neighbours' HTTPProxies and Ingresses. */
import fc from "fast-check";
import { httpProxy, object } from "../../cluster/objects.ts";
import * as policies from "../../support/policy-worlds.ts";
import { sometimes } from "../../support/worlds.ts";
import { hostOf, OWNER } from "./names.ts";
import { forgedHeader, hostname, key, merged, one, path, regex, SELF, upTo, weighted } from "./targets.ts";

/** Lua is denied, so a script would only make most routes answer 503. */
const withoutLua = ({ luaPolicy: _script, ...fields }) => fields;

const conditions = fc
  .tuple(
    weighted([5, fc.record({ prefix: path })], [1, fc.record({ exact: path })], [2, fc.record({ regex })]),
    sometimes(
      one(
        { header: { name: "x-probe", present: true } },
        { header: { name: ":authority", contains: "shop" } },
        { queryParameter: { name: "q", present: true } },
      ),
      6,
    ),
  )
  .map((list) => list.filter(Boolean));
const plainRoute = one({ services: [{ name: "s", port: 80 }], permitInsecure: true });
const hostileRoute = merged(
  plainRoute,
  fc.oneof(
    one({ pathRewritePolicy: { replacePrefix: [{ replacement: "/" }] } }),
    one({ internalRedirectPolicy: { allowCrossSchemeRedirect: "Always", maxInternalRedirects: 3 } }),
    forgedHeader.map((header) => ({
      internalRedirectPolicy: { allowCrossSchemeRedirect: "Always" },
      requestHeadersPolicy: { set: [header] },
    })),
    one({
      services: [
        { name: "s", port: 80 },
        { name: "t", port: 80, mirror: true },
      ],
    }),
  ),
);
const routes = upTo(
  2,
  merged(
    weighted([1, plainRoute], [2, hostileRoute], [2, policies.route.map(withoutLua)]),
    fc.record({ conditions }),
  ),
);
const ownerChildren = one("staff-pages", "pay-pages", "pages", "www").map((name) => [
  { name, namespace: OWNER },
]);
const includes = sometimes(weighted([2, ownerChildren], [1, one([{ name: "included" }])]), 5);

const tls = weighted(
  [3, one(undefined, { secretName: "tls" }, { secretName: "tls" })],
  [
    1,
    one(
      { secretName: `${OWNER}/tls` },
      { secretName: "missing" },
      { secretName: "tls", minimumProtocolVersion: "1.3" },
      { secretName: "tls", enableFallbackCertificate: true },
      { secretName: "tls", clientValidation: { caSecret: "ca", optionalClientCertificate: true } },
      { secretName: "tls", clientValidation: { skipClientCertValidation: true } },
    ),
  ],
);
const fqdn = weighted(
  [9, hostname],
  [1, one("WWW.shop.test", "www.shop.test.", "Idle.Corp.Test", "www.shop.test:443")],
);
const hostPolicy = weighted(
  [4, one({})],
  [2, fc.record(policies.onHost).map(withoutLua)],
  [
    1,
    one({ name: "auth" }, { name: "auth", namespace: OWNER }).map((extensionRef) => ({
      authorization: { extensionRef, failOpen: true },
    })),
  ],
);
const l4Proxy = one([{ passthrough: true }, "secure"], [{ secretName: "tls" }, "tunnel"]);
const rootSpec = weighted(
  [
    5,
    fc.record({
      virtualhost: merged(fc.record({ fqdn, tls }), hostPolicy),
      routes,
      includes,
      allowChildren: sometimes(one([{ namespaces: ["*"] }])),
    }),
  ],
  [
    1,
    fc.tuple(fqdn, l4Proxy).map(([name, [mode, service]]) => ({
      virtualhost: { fqdn: name, tls: mode },
      tcpproxy: { services: [{ name: service, port: 80 }] },
    })),
  ],
);
const from = one("www", "www", "www", "www", "staff", "pay", "pages").map((name) => [
  { name, namespace: OWNER },
]);
const annotations = sometimes(one({ "bulkhead.dev/on-invalid": "FallBack" }), 8);
const proxy = (name, spec) =>
  fc.tuple(name, spec, fc.record({ annotations })).map((parts) => httpProxy(...parts));

export const rootProxy = proxy(key, rootSpec);
/** It has no route of its own that would hide the owner's. */
export const includingProxy = proxy(
  key,
  fc.record({
    virtualhost: one(
      { fqdn: hostOf(SELF) },
      { fqdn: hostOf(SELF), tls: { secretName: "tls" } },
      { from: [{ name: "www", namespace: OWNER }] },
    ),
    includes: ownerChildren,
  }),
);
export const includedProxy = proxy(one(`${SELF}/included`), fc.record({ routes, includes }));
export const attachedProxy = proxy(key, fc.record({ virtualhost: fc.record({ from }), routes, includes }));

const ingressBackend = one("s", "t", "s", "missing").map((name) => ({
  service: { name, port: { number: 80 } },
}));
const ingressPath = merged(
  weighted(
    [3, fc.record({ path, pathType: one("Prefix", "Exact", "ImplementationSpecific") })],
    [1, one({ path: "/.*", pathType: "ImplementationSpecific" })],
  ),
  fc.record({ backend: ingressBackend }),
);
export const ingress = fc
  .tuple(
    key,
    upTo(2, weighted([5, hostname], [1, one(undefined)])),
    upTo(2, ingressPath),
    fc.boolean(),
    sometimes(ingressBackend, 4),
    sometimes(policies.ingressAnnotations),
  )
  .map(([name, hosts, paths, hasTls, defaultBackend, annotations]) => {
    const spec = {
      rules: hosts.map((host) => ({ host, http: { paths } })),
      tls: hasTls ? [{ hosts: hosts.filter(Boolean), secretName: "tls" }] : undefined,
      defaultBackend,
    };
    const secretsOfOwner = annotations?.["projectcontour.io/tls-cert-namespace"] && OWNER;
    return object(
      "networking.k8s.io/v1",
      "Ingress",
      name,
      { spec },
      { annotations: { ...annotations, "projectcontour.io/tls-cert-namespace": secretsOfOwner } },
    );
  });

/* The platform's Gateways, and the team that serves and protects its granted hosts by each API. */
import { generateKeyPairSync, sign } from "node:crypto";
import type { Cluster } from "../../cluster/cluster.ts";
import {
  caConfigMap,
  gateway,
  gatewayClass,
  gatewayObject,
  httpsListener,
  listener,
  parent,
  rule,
} from "../../cluster/gateway-objects.ts";
import {
  caSecret,
  child,
  hostGrant,
  httpProxy,
  include,
  ingress,
  ingressPath,
  object,
  route,
  routePolicy,
  site,
  tlsSecret,
} from "../../cluster/objects.ts";
import { GATEWAY, POD_NETWORK } from "../../cluster/sandbox.ts";
import {
  attachedAt,
  BOUND,
  DEDICATED,
  includedAt,
  MTLS_PORT,
  NEIGHBOURS,
  OWNER,
  OWNER_GRANTS,
} from "./names.ts";

/** The IP filters admit the first address, and refuse the second. */
export const [ADMITTED_ADDRESS, REFUSED_ADDRESS] = [`${POD_NETWORK}.0.1`, GATEWAY];

const keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString("base64url");
const claims = `${encode({ alg: "RS256" })}.${encode({ iss: OWNER })}`;
export const TOKEN = `${claims}.${sign("sha256", Buffer.from(claims), keys.privateKey).toString("base64url")}`;

const tls = { secretName: "tls" };
const staffOnly = { ipAllowPolicy: [{ source: "Peer", cidr: ADMITTED_ADDRESS }] };
const toPrivate = [route("/", "private")];

export function keySetSecret(key: string, publicKey = keys.publicKey) {
  const set = JSON.stringify({ keys: [publicKey.export({ format: "jwk" })] });
  return object("v1", "Secret", key, { data: { set: btoa(set) } });
}

const www = site(
  "shop/www",
  "www.shop.test",
  { tls },
  [
    route("/", "s"),
    route("/only", "t", { permitInsecure: true }),
    route("/admin", "s", staffOnly),
    ...NEIGHBOURS.map((name) => route(`${attachedAt(name)}/private`, "private", staffOnly)),
  ],
  {
    includes: [
      include("/pages", "shop/pages"),
      ...NEIGHBOURS.map((name) => include(`${includedAt(name)}/`, `${name}/included`)),
    ],
    allowChildren: [
      { namespaces: [OWNER] },
      ...NEIGHBOURS.map((name) => ({ namespaces: [name], conditions: [{ prefix: `${attachedAt(name)}/` }] })),
    ],
  },
);

const proxies = [
  www,
  httpProxy("shop/pages", { routes: [route("/", "t")] }),
  site("shop/plain", "plain.shop.test", {}, [route("/only", "s")]),
  site("shop/wild", "*.wild.shop.test", { tls }, [route("/only", "s")]),
  site("shop/staff", "staff.shop.test", { ipDenyPolicy: [{ source: "Remote", cidr: REFUSED_ADDRESS }] }, [], {
    includes: [include("/", "shop/staff-pages")],
  }),
  httpProxy("shop/staff-pages", { routes: toPrivate }),
  site("shop/pay", "pay.corp.test", { tls, ...staffOnly }, []),
  child("shop/pay-pages", ["shop/pay"], { routes: toPrivate }),
  site(
    "shop/jwt",
    "jwt.shop.test",
    { tls, jwtProviders: [{ name: "p", default: true, localJWKS: { secretName: "jwks", key: "set" } }] },
    toPrivate,
  ),
  site(
    "shop/auth",
    "auth.shop.test",
    { tls, authorization: { extensionRef: { name: "auth" }, responseTimeout: "5s" } },
    toPrivate,
  ),
  site(
    "shop/mtls",
    "mtls.shop.test",
    { tls: { ...tls, clientValidation: { caSecret: "ca", forwardClientCertificate: { subject: true } } } },
    toPrivate,
  ),
  site("shop/policy", "policy.shop.test", { tls }, toPrivate),
  site("shop/tunnel", "tunnel.shop.test", { tls: { passthrough: true } }, [], {
    tcpproxy: { services: [{ name: "secure", port: 80 }] },
  }),
];

const ingresses = [
  ingress("shop/ingress", "ingress.shop.test", [ingressPath("/only", "s")], {
    tls: [{ hosts: ["ingress.shop.test"], ...tls }],
  }),
  ingress("shop/admin", "ingress.shop.test", [ingressPath("/admin", "private")], {
    annotations: { "nginx.ingress.kubernetes.io/whitelist-source-range": ADMITTED_ADDRESS },
  }),
  ingress("shop/docs", "docs.open.test", [ingressPath("/only", "t")]),
  ingress("shop/staff", "staff.shop.test", [ingressPath("/only", "private")]),
];

const allowedListeners = { namespaces: { from: "All" } };
const passthrough = listener("TLS", 443, { hostname: "*.open.test", tls: { mode: "Passthrough" } });
const gateways = [
  gatewayClass("bulkhead"),
  gateway(BOUND, {
    listeners: [listener("HTTP", 80), httpsListener("*.corp.test", "tls"), passthrough],
    allowedListeners,
  }),
  gateway(DEDICATED, {
    listeners: [
      listener("HTTP", 80),
      httpsListener(undefined, "tls"),
      httpsListener(undefined, "tls", { name: "mtls", port: MTLS_PORT }),
      passthrough,
    ],
    allowedListeners,
    tls: {
      frontend: {
        default: {},
        perPort: [
          {
            port: MTLS_PORT,
            tls: { validation: { caCertificateRefs: [{ group: "", kind: "ConfigMap", name: "ca" }] } },
          },
        ],
      },
    },
  }),
];

const ownListeners = [
  httpsListener("route.shop.test", "tls"),
  listener("TLS", 443, { hostname: "stream.shop.test", tls: { mode: "Passthrough" } }),
];
const onGateways = [parent(BOUND), parent(DEDICATED)];
const onListenerSets = ["bound", "dedicated"].map((name) => ({ kind: "ListenerSet", name }));
const gatewayRoutes = [
  ...[BOUND, DEDICATED].map((key) =>
    gatewayObject("ListenerSet", key.replace("platform", OWNER), {
      parentRef: parent(key),
      listeners: ownListeners,
    }),
  ),
  gatewayObject("HTTPRoute", "shop/route", {
    parentRefs: [...onGateways, ...onListenerSets],
    hostnames: ["route.shop.test"],
    rules: [rule("/only", "s")],
  }),
  gatewayObject("HTTPRoute", "shop/wiki", {
    parentRefs: onGateways,
    hostnames: ["wiki.corp.test"],
    rules: [rule("/only", "t")],
  }),
  gatewayObject("HTTPRoute", "shop/vault", {
    parentRefs: [parent(DEDICATED, { sectionName: "mtls" })],
    hostnames: ["vault.shop.test"],
    rules: [rule("/", "private")],
  }),
  gatewayObject("HTTPRoute", "shop/office", {
    parentRefs: onGateways,
    hostnames: ["office.shop.test"],
    rules: [rule("/", "private")],
  }),
  gatewayObject("TLSRoute", "shop/stream", {
    parentRefs: onListenerSets,
    hostnames: ["stream.shop.test"],
    rules: [{ backendRefs: [{ name: "secure", port: 80 }] }],
  }),
];

export const grants = [
  hostGrant(OWNER, OWNER_GRANTS, [OWNER]),
  hostGrant("corp", ["*.corp.test"], NEIGHBOURS),
  hostGrant("sentinel", ["*.sentinel.test"], ["platform"]),
  ...NEIGHBOURS.map((name) => hostGrant(name, [`*.${name}.test`], [name])),
];

export async function ownerObjects(cluster: Cluster) {
  return [
    tlsSecret("shop/tls", await cluster.certificate(OWNER, { dnsNames: OWNER_GRANTS })),
    tlsSecret("platform/tls", await cluster.certificate("platform", { dnsNames: ["*.corp.test"] })),
    caSecret("shop/ca", cluster.ca),
    caConfigMap("platform/ca", cluster.ca),
    keySetSecret("shop/jwks"),
    routePolicy("shop/staff-only", ["HTTPProxy/policy", "HTTPRoute/office"], staffOnly),
    ...proxies,
    ...ingresses,
    ...gateways,
    ...gatewayRoutes,
  ];
}

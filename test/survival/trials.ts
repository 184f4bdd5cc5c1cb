/* For each kind: a working object with what uses it, in which one field at a time gets a hostile value. */

import { schemaOf } from "../../src/inspect/admission/kinds.ts";
import { createCa } from "../../src/pki/issue.ts";
import type { KubeObject } from "../cluster/api.ts";
import {
  backendTlsPolicy,
  gateway,
  gatewayObject,
  gatewayRoute,
  httpRoute,
  listener,
  parameters,
  parametersRef,
  parent,
  referenceGrant,
  rule,
} from "../cluster/gateway-objects.ts";
import {
  delegation,
  endpointSlice,
  extensionService,
  ingress,
  ingressPath,
  object,
  root,
  route,
  service,
  site,
} from "../cluster/objects.ts";
import { type Path, TEXTS, trialsOf, withValue } from "./fields.ts";

export interface Trial {
  readonly kind: string;
  readonly label: string;
  /** Under this name. The first is the hostile one. */
  objects(name: string): KubeObject[];
}

const EDGE = "tenant/edge";
const tls = { secretName: "tls" };
const streaming = { rules: [{ backendRefs: [{ name: "a", port: 80 }] }] };
const user = (name: string) => root(`tenant/${name}`, `${name}.test`, { routes: [route("/", name)] });

const BASES: ((key: string, name: string, host: string) => KubeObject[])[] = [
  (key, _name, host) => [root(key, host, { tls, routes: [route("/", "a", { permitInsecure: true })] })],
  (key) => [extensionService(key, { services: [{ name: "a", port: 80 }] })],
  (key) => [delegation(key, ["other"])],
  (key, _name, host) => [
    ingress(key, host, [ingressPath("/", "a", "ImplementationSpecific")], {
      tls: [{ hosts: [host], ...tls }],
    }),
  ],
  (key, name) => [service(key), user(name)],
  (key, name) => [endpointSlice(key, ["10.88.0.1"], 9), service(key), user(name)],
  (key, _name, host) => [httpRoute(key, EDGE, host, [rule("/", "a")])],
  (key, _name, host) => [gatewayRoute("GRPCRoute", key, EDGE, { hostnames: [host], ...streaming })],
  (key, name) => [gatewayRoute("TLSRoute", key, EDGE, { hostnames: [`${name}.stream.test`], ...streaming })],
  (key) => [gatewayRoute("TCPRoute", key, EDGE, streaming)],
  (key) => [gatewayRoute("UDPRoute", key, EDGE, streaming)],
  (key, _name, hostname) => [
    gatewayObject("ListenerSet", key, {
      parentRef: parent(EDGE),
      listeners: [listener("HTTPS", 443, { hostname, tls: { certificateRefs: [{ name: "tls" }] } })],
    }),
  ],
  (key) => [gateway(key)],
  (key, name) => [
    parameters(key, {}),
    gateway(key, { infrastructure: { parametersRef: parametersRef(name) } }),
  ],
  (key, name, host) => [
    backendTlsPolicy(key, "ca", "a.test"),
    service(key),
    httpRoute(key, EDGE, host, [rule("/", name)]),
  ],
  (key) => [referenceGrant(key, "HTTPRoute", "other", "Service")],
];

const ANNOTATIONS = {
  Ingress: [
    "response-timeout",
    "retry-on",
    "num-retries",
    "per-try-timeout",
    "websocket-routes",
    "tls-minimum-protocol-version",
    "tls-maximum-protocol-version",
    "tls-cert-namespace",
  ],
  Service: [
    "max-connections",
    "per-host-max-connections",
    "max-pending-requests",
    "max-requests",
    "max-retries",
    "upstream-protocol.h2",
    "upstream-protocol.tls",
  ],
};
const OURS = ["bulkhead.dev/ready", "bulkhead.dev/on-invalid"];

function describe(kind: string, path: Path, value: unknown): string {
  return `${kind} ${path.join(".")} = ${JSON.stringify(value).slice(0, 60)}`;
}

function trialsOfBase(base: (typeof BASES)[number]): Trial[] {
  const make = (name: string) => base(`tenant/${name}`, name, `${name}.test`);
  const { kind } = make("x")[0];
  const shape = schemaOf(kind, "v1");
  const trial = (path: Path, value: unknown, change): Trial => ({
    kind,
    label: describe(kind, path, value),
    objects: (name) => make(name).map((one, index) => (index === 0 ? change(one) : one)),
  });
  const ofFields = Object.entries(shape.properties)
    .filter(([name]) => !["metadata", "status", "apiVersion", "kind"].includes(name))
    .flatMap(([name, member]) => [...trialsOf(member, [name])])
    .map(([path, value]) => trial(path, value, (one) => withValue(one, shape, path, value)));
  const names = [
    ...(ANNOTATIONS[kind] ?? []).map((name) => `projectcontour.io/${name}`),
    ...(/^HTTP/.test(kind) ? OURS : []),
  ];
  const ofAnnotations = names.flatMap((name) =>
    TEXTS.map((text) =>
      trial([name], text, (one) => ({
        ...one,
        metadata: { ...one.metadata, annotations: { "projectcontour.io/retry-on": "5xx", [name]: text } },
      })),
    ),
  );
  return [...ofFields, ...ofAnnotations];
}

const pair = await createCa("tenant");
const block = (label: string, body: string) => `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`;
const KEY_SET = '{"keys":[{"kty":"oct","alg":"HS256","k":"c2VjcmV0"}]}';

function corrupted(good: string): string[] {
  const junk = ["CERTIFICATE", "PRIVATE KEY", "X509 CRL", "ENCRYPTED PRIVATE KEY"].flatMap((label) => [
    block(label, ""),
    block(label, "AAAA"),
    good + block(label, "AAAA"),
  ]);
  const keySets = [
    "[]",
    "[null]",
    '[{"kty":"RSA"}]',
    '[{"kty":"EC","crv":"P-256","x":"","y":""}]',
    '[{"kty":"oct","k":1}]',
    '{"__proto__":1}',
  ].map((keys) => `{"keys":${keys}}`);
  return [
    ...TEXTS.slice(0, 8),
    ...junk,
    ...keySets,
    good.slice(0, good.length / 2),
    good.repeat(300),
    `\0${good}`,
    `\ufeff${good}`,
    good.replaceAll("\n", "\r\n"),
    good.replaceAll("\n", ""),
    pair.key,
    pair.certificate,
  ];
}

/** One Secret serves for every use at once. */
function trialsOfSecrets(): Trial[] {
  const entries = {
    "tls.crt": pair.certificate,
    "tls.key": pair.key,
    "ca.crt": pair.certificate,
    "crl.pem": "",
    jwks: KEY_SET,
  };
  return Object.entries(entries).flatMap(([entry, good]) =>
    corrupted(good).map((text) => ({
      kind: "Secret",
      label: describe("Secret", [entry], text),
      objects: (name: string) => [
        object("v1", "Secret", `tenant/${name}`, {
          data: Object.fromEntries(
            Object.entries({ ...entries, [entry]: text }).map(([key, value]) => [
              key,
              Buffer.from(value).toString("base64"),
            ]),
          ),
        }),
        site(
          `tenant/${name}`,
          `${name}.test`,
          {
            tls: {
              secretName: name,
              clientValidation: { caSecret: name, crlSecret: entry === "crl.pem" ? name : undefined },
            },
            jwtProviders: [{ name: "p", default: true, localJWKS: { secretName: name, key: "jwks" } }],
          },
          [{ services: [{ name: "a", port: 80, validation: { caSecret: name, subjectName: "a" } }] }],
        ),
      ],
    })),
  );
}

export const everyTrial: readonly Trial[] = [...BASES.flatMap(trialsOfBase), ...trialsOfSecrets()];

/* The spec of each kind of Gateway API v1.7.0, with the experimental fields. A test holds these against its CRDs. */
import { isIP } from "node:net";
import { DNS_NAME } from "../../api/fields.ts";
import { GATEWAY_GROUP } from "../../api/index.ts";
import { type Fields, fieldsOf, itemsOf } from "../../api/lenient.ts";
import { filters } from "./gateway-filters.ts";
import {
  gatewayFields,
  group,
  kind,
  localFields,
  localReference,
  name,
  objectReference,
  secretReference,
} from "./gateway-references.ts";
import { namesDistinctParts, routeSpecs } from "./gateway-routes.ts";
import { dnsLabel, dnsName, hostName, labelKey, labelSelector, labelValue, port } from "./names.ts";
import {
  enumOf,
  exactlyOne,
  list,
  map,
  object,
  type Rule,
  type Schema,
  text,
  union,
  withDefault,
} from "./schema.ts";

const options = map(text(0, 4096), { maxProperties: 16 });

function namespaces(choices: string, usual: string): Schema {
  return withDefault(object({ from: withDefault(enumOf(choices), usual), selector: labelSelector }), {
    from: usual,
  });
}

function listenerFault({ protocol, tls, hostname, filters: written }: Fields): string | false {
  const isOneOf = (...protocols: unknown[]): boolean => protocols.includes(protocol);
  if (tls && isOneOf("HTTP", "TCP", "UDP")) return `cannot have tls with protocol ${protocol}`;
  if (hostname && isOneOf("TCP", "UDP")) return `cannot have a hostname with protocol ${protocol}`;
  if (written && !isOneOf("HTTP", "HTTPS")) return `cannot have filters with protocol ${protocol}`;
  if (!tls) return isOneOf("TLS") && "needs tls.mode";
  return (
    isOneOf("HTTPS") && fieldsOf(tls).mode !== "Terminate" && "needs tls.mode: Terminate, or protocol TLS"
  );
}

const listener = object(
  {
    "name!": dnsName,
    "port!": port,
    hostname: hostName,
    "protocol!": text(
      1,
      255,
      `^[a-zA-Z0-9]([-a-zA-Z0-9]*[a-zA-Z0-9])?$|${DNS_NAME}/[A-Za-z0-9]+$`,
      "a protocol, such as HTTP",
    ),
    tls: object(
      {
        mode: withDefault(enumOf("Terminate Passthrough"), "Terminate"),
        certificateRefs: list(secretReference, 64),
        options,
      },
      (tls) =>
        tls.mode === "Terminate" &&
        itemsOf(tls.certificateRefs).length + Object.keys(fieldsOf(tls.options)).length === 0 &&
        "needs certificateRefs",
    ),
    allowedRoutes: withDefault(
      object({
        namespaces: namespaces("All Selector Same", "Same"),
        kinds: list(object({ group: withDefault(group, GATEWAY_GROUP), "kind!": kind }), 8),
      }),
      { namespaces: { from: "Same" } },
    ),
    filters: object({ requests: filters(["ExternalAuth", "ExtensionRef"]) }),
  },
  listenerFault,
);

const listeners = list(listener, 64, { minItems: 1, uniqueBy: ["name"] });
const listenersDiffer: Rule = (spec) => {
  const grounds = itemsOf(spec.listeners)
    .map(fieldsOf)
    .map((one) => [one.port, one.protocol, one.hostname].join());
  return (
    new Set(grounds).size < grounds.length && "has two listeners with the same port, protocol and hostname"
  );
};

const address = object(
  {
    type: withDefault(
      text(1, 253, `^Hostname|IPAddress|NamedAddress|${DNS_NAME}/[-\\w/.~%!$&'()*+,;=:]+$`, "IPAddress"),
      "IPAddress",
    ),
    value: text(undefined, 253),
    routability: text(undefined, 253, `^(Cluster|${DNS_NAME}/.+)?$`, "Cluster, or a domain and a path"),
  },
  ({ type, value }) =>
    type === "IPAddress" &&
    value !== undefined &&
    !isIP(String(value)) &&
    "has a value that is no IP address",
);

const frontend = object({
  validation: object({
    "caCertificateRefs!": list(objectReference, 16, { minItems: 1 }),
    mode: withDefault(enumOf("AllowValidOnly AllowInsecureFallback"), "AllowValidOnly"),
  }),
});

const gateway = object(
  {
    "gatewayClassName!": name,
    "listeners!": listeners,
    addresses: list(address, 16, { uniqueBy: ["value", "type"] }),
    allowedListeners: object({ namespaces: namespaces("All Selector Same None", "None") }),
    defaultScope: enumOf("All None"),
    infrastructure: object({
      labels: map(labelValue, { maxProperties: 8, keys: labelKey }),
      annotations: { ...options, keys: labelKey },
      parametersRef: localReference,
    }),
    tls: object({
      backend: object({ clientCertificateRef: secretReference }),
      frontend: object({
        "default!": frontend,
        perPort: list(object({ "port!": port, "tls!": frontend }), 64, { uniqueBy: ["port"] }),
      }),
    }),
  },
  listenersDiffer,
);

const subjectAltName = object(
  { "type!": enumOf("Hostname URI"), hostname: hostName, uri: text(1, 253, "^[^:/?#]+://", "a URI") },
  union("type", { Hostname: "hostname", URI: "uri" }),
);

const backendTlsPolicy = object(
  {
    "targetRefs!": list(object({ ...localFields, sectionName: dnsName }), 16, { minItems: 1 }),
    "validation!": object(
      {
        "hostname!": dnsName,
        caCertificateRefs: list(localReference, 8, { minItems: 1 }),
        wellKnownCACertificates: text(1, 253, `^(System|${DNS_NAME}/.+)$`, "System"),
        subjectAltNames: list(subjectAltName, 5),
      },
      exactlyOne("caCertificateRefs", "wellKnownCACertificates"),
    ),
    options,
  },
  namesDistinctParts("targetRefs", "sectionName"),
);

export const gatewaySpecs: Readonly<Record<string, Schema>> = {
  GatewayClass: object({
    "controllerName!": text(
      1,
      253,
      `^${DNS_NAME}/[-\\w/.~%!$&'()*+,;=:]+$`,
      "a domain and a path, such as example.com/controller",
    ),
    description: text(undefined, 64),
    parametersRef: objectReference,
  }),
  Gateway: gateway,
  ListenerSet: object({ "parentRef!": object(gatewayFields), "listeners!": listeners }, listenersDiffer),
  ReferenceGrant: object({
    "from!": list(object({ "group!": group, "kind!": kind, "namespace!": dnsLabel }), 16, { minItems: 1 }),
    "to!": list(object({ "group!": group, "kind!": kind, name }), 16, { minItems: 1 }),
  }),
  BackendTLSPolicy: backendTlsPolicy,
  ...routeSpecs,
};

/* The schemas of Kubernetes' built-in kinds, without `kind`, `metadata` and `status`. */
import { isIP } from "node:net";
import { DNS_NAME } from "../../api/fields.ts";
import { type Fields, fieldsOf, itemsOf } from "../../api/lenient.ts";
import { dnsLabel, dnsName, hostName, labelKey, labelValue, port } from "./names.ts";
import {
  anyText,
  anything,
  boolean,
  enumOf,
  exactlyOne,
  integer,
  intOrString,
  list,
  map,
  object,
  orEmpty,
  type Rule,
  type Schema,
  text,
  unchecked,
  withDefault,
} from "./schema.ts";

const protocol = withDefault(enumOf("TCP UDP SCTP"), "TCP");
const uniqueNames = { "x-kubernetes-list-map-keys": ["name"] };
const targetPortName = text(
  1,
  15,
  "^([0-9]+-?)*[a-z](-?[a-z0-9])*$",
  "lower-case letters, digits and single hyphens, with a letter among them",
);
const portName: Schema = orEmpty(dnsLabel);
export const serviceName = text(
  1,
  63,
  "^[a-z]([-a-z0-9]*[a-z0-9])?$",
  "lower-case letters, digits and hyphens, starting with a letter",
);

function serviceError({ type, clusterIP, externalName, ports }: Fields): string | false {
  const all = itemsOf(ports).map(fieldsOf);
  if (all.length > 1 && all.some(({ name }) => !name)) return "has several ports, so each needs a name";
  if (new Set(all.map((one) => `${one.port} ${one.protocol}`)).size < all.length) return "has one port twice";
  if ((type ?? "ClusterIP") === "ClusterIP" && all.some(({ nodePort }) => nodePort))
    return "has a nodePort, which needs the type NodePort or LoadBalancer";
  if (clusterIP === "None" && (type === "NodePort" || type === "LoadBalancer"))
    return `is of type ${type}, so its clusterIP cannot be None`;
  if (type === "ExternalName")
    return clusterIP
      ? "is of type ExternalName, so it cannot have a clusterIP"
      : !externalName && "needs externalName";
  return all.length === 0 && clusterIP !== "None" && "needs ports";
}

const servicePort = object({
  name: portName,
  "port!": port,
  protocol,
  targetPort: intOrString,
  nodePort: integer(0, 65_535),
  appProtocol: labelKey,
});

const service = {
  "spec!": object(
    {
      type: enumOf("ClusterIP NodePort LoadBalancer ExternalName"),
      ports: list(servicePort, uniqueNames),
      selector: map(labelValue, { keys: labelKey }),
      externalName: text(0, 254, `^(${DNS_NAME}\\.?)?$`, "a host name in lower case"),
      ...unchecked(
        "clusterIP clusterIPs externalIPs externalTrafficPolicy internalTrafficPolicy healthCheckNodePort",
      ),
      ...unchecked(
        "ipFamilies ipFamilyPolicy loadBalancerIP loadBalancerClass loadBalancerSourceRanges trafficDistribution",
      ),
      ...unchecked(
        "allocateLoadBalancerNodePorts publishNotReadyAddresses sessionAffinity sessionAffinityConfig",
      ),
    },
    serviceError,
  ),
};

const endpointSlice = {
  "addressType!": enumOf("IPv4 IPv6 FQDN"),
  ports: list(
    object({
      name: withDefault(portName, ""),
      port: integer(-(2 ** 31), 2 ** 31 - 1),
      protocol,
      appProtocol: labelKey,
    }),
    uniqueNames,
  ),
  endpoints: list(
    object({
      "addresses!": list(anyText, { minItems: 1, maxItems: 100 }),
      conditions: object({ ready: boolean, serving: boolean, terminating: boolean }),
      ...unchecked("hostname nodeName zone targetRef hints deprecatedTopology"),
    }),
    { maxItems: 1000 },
  ),
};

const hasAddressesOfItsType: Rule = ({ addressType, endpoints }) => {
  const addresses = itemsOf(endpoints).flatMap((endpoint) => itemsOf(fieldsOf(endpoint).addresses));
  return (
    addressType !== "FQDN" &&
    addresses.some((address) => `IPv${isIP(String(address))}` !== addressType) &&
    `has an address that is not ${addressType}`
  );
};

const pathSegment = text(1, Infinity, "^[^/%]+$", "a name without / and %");

const ingressBackend = object(
  {
    service: object({
      "name!": serviceName,
      "port!": object({ number: port, name: targetPortName }, exactlyOne("number", "name")),
    }),
    resource: object({ apiGroup: dnsName, "kind!": pathSegment, "name!": pathSegment }),
  },
  exactlyOne("service", "resource"),
);

function literalPathError(path: string): string | undefined {
  if (!path.startsWith("/")) return "needs a path that starts with /";
  const part = /\/\/|\/\.\.?(\/|$)|%2f/i.exec(path)?.[0];
  return part && `has a path with ${part} in it`;
}

const ingressPath = object(
  {
    path: withDefault(anyText, ""),
    "pathType!": enumOf("Exact Prefix ImplementationSpecific"),
    "backend!": ingressBackend,
  },
  ({ path, pathType }) =>
    pathType === "ImplementationSpecific"
      ? literalPathError(String(path).slice(0, 1) || "/")
      : literalPathError(String(path)),
);

const ingress = {
  "spec!": object(
    {
      ingressClassName: dnsName,
      defaultBackend: ingressBackend,
      rules: list(
        object(
          {
            host: orEmpty(hostName),
            http: object({ "paths!": list(ingressPath, { minItems: 1 }) }),
          },
          ({ host }) => isIP(String(host)) > 0 && "has an IP address as its host; leave host out",
        ),
      ),
      tls: list(object({ hosts: list(hostName), secretName: orEmpty(dnsName) })),
    },
    ({ rules, defaultBackend }) =>
      itemsOf(rules).length === 0 && !defaultBackend && "needs rules or a defaultBackend",
  ),
};

const entryName = text(1, 253, "^[-._a-zA-Z0-9]+$", "letters, digits, - _ and .");
const entries = map(anyText, { keys: entryName });
const encodedEntries = map({ type: "string", format: "byte" }, { keys: entryName });

const hasKeyPair: Rule = ({ type, data, stringData }) => {
  const all = { ...fieldsOf(data), ...fieldsOf(stringData) };
  return (
    type === "kubernetes.io/tls" &&
    !("tls.crt" in all && "tls.key" in all) &&
    "is of type kubernetes.io/tls, which needs tls.crt and tls.key"
  );
};

export const builtInSchemas: Readonly<Record<string, Schema>> = {
  Service: object(service),
  EndpointSlice: object(endpointSlice, hasAddressesOfItsType),
  Ingress: object(ingress),
  IngressClass: object({ "spec!": object({ "controller!": anyText, parameters: anything }) }),
  Namespace: object({ spec: anything }),
  Secret: object(
    { type: anyText, immutable: boolean, data: encodedEntries, stringData: entries },
    hasKeyPair,
  ),
  ConfigMap: object({ immutable: boolean, data: entries, binaryData: encodedEntries }),
};

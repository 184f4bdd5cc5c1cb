/* The headers that ingress-nginx sets and drops. */
import {
  type ForwardedHeaders,
  type Header,
  type Policy,
  REAL_IP_HEADER,
  type Scheme,
} from "../../model/index.ts";
import { any, type Message } from "../../proto/index.ts";
import { type EnvoySettings, earlyMutation } from "../common.ts";
import { type EnvoyRoute, type Filter, perRoute, type VirtualHostContext } from "./filter.ts";
import { formatString } from "./headers.ts";
import { setRealIp } from "./real-ip.ts";

type Mutation = Message<"envoy.config.common.mutation_rules.v3.HeaderMutation">;
type Addition = Message<"envoy.config.core.v3.HeaderValueOption">;

const NAME = "bulkhead.forwarded_headers";
const PER_ROUTE = "envoy.extensions.filters.http.header_mutation.v3.HeaderMutationPerRoute";
const ADDRESS = "%DOWNSTREAM_REMOTE_ADDRESS_WITHOUT_PORT%";

/** X-Forwarded-For as it came, before Envoy appends to it. No backend gets this header. */
const SENT_FORWARDED_FOR = "x-bulkhead-forwarded-for";

/** The same for X-Forwarded-Proto, which Envoy overwrites unless it trusts a proxy for the whole listener. */
export const SENT_FORWARDED_PROTO = "x-bulkhead-forwarded-proto";

export const keepForwardedFor = earlyMutation(
  { remove: SENT_FORWARDED_FOR },
  { append: overwriting(SENT_FORWARDED_FOR, "%REQ(x-forwarded-for)%") },
  { remove: SENT_FORWARDED_PROTO },
  { append: overwriting(SENT_FORWARDED_PROTO, "%REQ(x-forwarded-proto)%") },
);

function mutationsOf({ forwardedHeaders: policy, realIp }: Policy): Mutation[] {
  const listed = realIp?.header === "x-forwarded-for" ? SENT_FORWARDED_FOR : realIp?.header;
  return [
    ...(listed ? [setRealIp(`%REQ(${listed})%,${ADDRESS}`)] : []),
    ...(policy?.trustsProxy
      ? [{ append: overwriting("x-forwarded-proto", `%REQ(${SENT_FORWARDED_PROTO})%`) }]
      : []),
    ...(policy?.dropsUnderscores ? [{ remove_on_match: { key_matcher: { contains: "_" } } }] : []),
  ];
}

/** ingress-nginx sends no Server header. So the connection manager leaves it alone, and every other host sets it. */
export function setsServerByHost({ servesIngressNginx, serverHeader }: EnvoySettings): boolean {
  return servesIngressNginx && serverHeader === "overwrite";
}

/** For every virtual host of Envoys that serve ingress-nginx's classes. */
export function virtualHostHeaders({
  host,
  settings,
}: VirtualHostContext): Message<"envoy.config.route.v3.VirtualHost"> {
  if (!settings.servesIngressNginx) return {};
  const setsServer = setsServerByHost(settings) && !host.routes.every(({ httpsRedirect }) => httpsRedirect);
  return {
    request_headers_to_remove: [SENT_FORWARDED_FOR, SENT_FORWARDED_PROTO],
    response_headers_to_add: setsServer ? [overwriting("server", "envoy")] : undefined,
  };
}

/** It comes before the access controls, which then see no header that the backend will not. */
export const forwardedHeaders: Filter<"forwardedHeaders"> = {
  policy: "forwardedHeaders",
  isAvailable: ({ settings }) => settings.servesIngressNginx,
  httpFilters: () => [
    {
      name: NAME,
      disabled: true,
      typed_config: any("envoy.extensions.filters.http.header_mutation.v3.HeaderMutation", {}),
    },
  ],
  routeFields(whole, { scheme, route }) {
    const { forwardedHeaders: policy, headers, realIp } = whole;
    const early = mutating(whole);
    if (!policy) return early;
    // Envoy parses each value whenever it loads the route table, so a route that forwards nothing gets none.
    if (route?.backends.length === 0) return { ...early, response_headers_to_remove: ["server"] };
    return {
      ...early,
      request_headers_to_add: additionsOf(
        policy,
        scheme,
        realIp ? `%REQ(${REAL_IP_HEADER})%` : ADDRESS,
      ).filter(({ header }) => !headers?.request?.remove.includes(header?.key ?? "")),
      // An empty value is not added, and would leave the client's.
      request_headers_to_remove: ["proxy", "x-original-forwarded-for", "x-original-forwarded-host"],
      response_headers_to_remove: ["server"],
    };
  },
};

/** As Envoy's format strings, by name. X-Forwarded-Port is not among them. */
export function forwardedValues(
  { trustsProxy, appendsAddress }: ForwardedHeaders,
  scheme: Scheme,
  address = ADDRESS,
): Record<string, string> {
  const proto = trustsProxy ? "%REQ(x-forwarded-proto)%" : scheme;
  return {
    "x-real-ip": address,
    ...(!appendsAddress && { "x-forwarded-for": address }),
    "x-forwarded-host": trustsProxy ? "%REQ(x-forwarded-host?:authority)%" : "%REQ(:authority)%",
    "x-forwarded-scheme": proto,
    "x-scheme": proto,
    "x-original-forwarded-for": `%REQ(${SENT_FORWARDED_FOR})%`,
    "x-original-forwarded-host": "%REQ(x-forwarded-host)%",
  };
}

function additionsOf(policy: ForwardedHeaders, scheme: Scheme, address: string): Addition[] {
  const port = overwriting("x-forwarded-port", scheme === "https" ? "443" : "80");
  return [
    ...Object.entries(forwardedValues(policy, scheme, address)).map(([name, value]) =>
      overwriting(name, value),
    ),
    policy.trustsProxy ? { ...port, append_action: "ADD_IF_ABSENT" } : port,
  ];
}

/** Both policies are one configuration of the filter above, so this gives it only where that one is absent. */
export const successHeaders: Filter<"successHeaders"> = {
  policy: "successHeaders",
  isAvailable: ({ settings }) => settings.servesIngressNginx,
};

function mutating(policy: Policy): EnvoyRoute | undefined {
  const { successHeaders: onSuccess } = policy;
  const request_mutations = mutationsOf(policy);
  if (request_mutations.length === 0 && !onSuccess) return undefined;
  const mutations = { request_mutations, response_mutations: onSuccess && addingOnSuccess(onSuccess) };
  return perRoute(NAME, any(PER_ROUTE, { mutations }));
}

const CARRIER = "x-bulkhead-success";
const IF_SUCCESS =
  "%CEL(response.headers[':status'] in ['200','201','204','206','301','302','303','304','307','308']?'1':'')%";

/** Each value passes through a header that only a success has, so that none becomes part of an expression. */
function addingOnSuccess(headers: readonly Header[]): Mutation[] {
  const passOn = ({ name, value }: Header): Mutation[] => [
    {
      append: {
        header: { key: CARRIER, value: formatString(value) },
        append_action: "OVERWRITE_IF_EXISTS",
        keep_empty_value: true,
      },
    },
    {
      append: {
        header: { key: name, value: `%RESP(${CARRIER})%` },
        append_action: "APPEND_IF_EXISTS_OR_ADD",
      },
    },
  ];
  return [
    { remove: CARRIER },
    { append: overwriting(CARRIER, IF_SUCCESS) },
    ...headers.flatMap(passOn),
    { remove: CARRIER },
  ];
}

export const hsts: Filter<"hsts"> = {
  policy: "hsts",
  routeFields: ({ hsts: policy, headers }) =>
    policy && !headers?.response?.remove.includes("strict-transport-security")
      ? { response_headers_to_add: [overwriting("strict-transport-security", policy.value)] }
      : undefined,
};

function overwriting(key: string, value: string): Addition {
  return { header: { key, value }, append_action: "OVERWRITE_IF_EXISTS_OR_ADD" };
}

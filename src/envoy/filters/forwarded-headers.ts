/* The headers that ingress-nginx sets and drops. */
import type { ForwardedHeaders, Scheme } from "../../model/index.ts";
import { any, type Message } from "../../proto/index.ts";
import { earlyMutation } from "../common.ts";
import { type Filter, perRoute } from "./filter.ts";

type Addition = Message<"envoy.config.core.v3.HeaderValueOption">;

const NAME = "bulkhead.forwarded_headers";

/** X-Forwarded-For as it came, before Envoy appends to it. Every virtual host removes this header. */
export const SENT_FORWARDED_FOR = "x-bulkhead-forwarded-for";

export const keepForwardedFor = earlyMutation(
  { remove: SENT_FORWARDED_FOR },
  { append: overwriting(SENT_FORWARDED_FOR, "%REQ(x-forwarded-for)%") },
);

const DROPPING_UNDERSCORES = perRoute(
  NAME,
  any("envoy.extensions.filters.http.header_mutation.v3.HeaderMutationPerRoute", {
    mutations: { request_mutations: [{ remove_on_match: { key_matcher: { contains: "_" } } }] },
  }),
);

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
  routeFields: ({ forwardedHeaders: policy, headers }, { scheme }) =>
    policy && {
      ...(policy.dropsUnderscores && DROPPING_UNDERSCORES),
      request_headers_to_add: additionsOf(policy, scheme).filter(
        ({ header }) => !headers?.request?.remove.includes(header?.key ?? ""),
      ),
      // An empty value is not added, and would leave the client's.
      request_headers_to_remove: ["proxy", "x-original-forwarded-for", "x-original-forwarded-host"],
      response_headers_to_remove: ["server"],
    },
};

function additionsOf({ trustsProxy, appendsAddress }: ForwardedHeaders, scheme: Scheme): Addition[] {
  const address = "%DOWNSTREAM_REMOTE_ADDRESS_WITHOUT_PORT%";
  const port = overwriting("x-forwarded-port", scheme === "https" ? "443" : "80");
  const proto = trustsProxy ? "%REQ(x-forwarded-proto)%" : scheme;
  const values = {
    "x-real-ip": address,
    ...(!appendsAddress && { "x-forwarded-for": address }),
    "x-forwarded-host": trustsProxy ? "%REQ(x-forwarded-host?:authority)%" : "%REQ(:authority)%",
    "x-forwarded-scheme": proto,
    "x-scheme": proto,
    "x-original-forwarded-for": `%REQ(${SENT_FORWARDED_FOR})%`,
    "x-original-forwarded-host": "%REQ(x-forwarded-host)%",
  };
  return [
    ...Object.entries(values).map(([name, value]) => overwriting(name, value)),
    trustsProxy ? { ...port, append_action: "ADD_IF_ABSENT" } : port,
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

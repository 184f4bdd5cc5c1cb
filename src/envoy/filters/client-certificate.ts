/* A route that judges the client's certificate itself, on a filter chain that lets any client connect. */
import type { AuthServer, ClientCertificate } from "../../model/index.ts";
import { otherSpellings } from "../../model/index.ts";
import { any, wrap } from "../../proto/index.ts";
import type { AnyMessage } from "../../proto/values.ts";
import { requireMarkers, trustMarker } from "../listeners/markers.ts";
import type { EnvoyRoute, Filter } from "./filter.ts";
import { formatString } from "./headers.ts";

const [VERIFY, SUBJECT, ISSUER, CERT] = [
  "ssl-client-verify",
  "ssl-client-subject-dn",
  "ssl-client-issuer-dn",
  "ssl-client-cert",
] as const;

export const clientCertificate: Filter<"clientCertificate"> = {
  policy: "clientCertificate",
  routeFilters: ({ clientCertificate: policy }) =>
    policy && [
      settingHeaders(policy),
      ...(policy.subjectRegex ? [requiringSubject(policy.subjectRegex)] : []),
    ],
};

/**
 * A server from which the client's own copies of these headers are hidden gets the true ones. The route has refused any
 * certificate that is not valid, unless it is `unverified`.
 */
export function withCertificateHeaders(
  server: AuthServer,
  policy: ClientCertificate | undefined,
): AuthServer {
  const { call } = server;
  if (
    !policy ||
    policy.mode === "unverified" ||
    call.kind !== "subrequest" ||
    !call.hiddenHeaders.includes(VERIFY)
  )
    return server;
  const variables = {
    [VERIFY]: "CEL(connection.mtls?'SUCCESS':'NONE')",
    [SUBJECT]: "DOWNSTREAM_PEER_SUBJECT",
    [ISSUER]: "DOWNSTREAM_PEER_ISSUER",
    ...(policy.isForwarded && { [CERT]: "DOWNSTREAM_PEER_CERT" }),
  };
  const headers = Object.entries(variables).map(([name, variable]) => ({ name, value: [{ variable }] }));
  return { ...server, call: { ...call, setHeaders: [...headers, ...call.setHeaders] } };
}

function setting(key: string, value: string): NonNullable<EnvoyRoute["request_headers_to_add"]>[number] {
  return { header: { key, value }, append_action: "OVERWRITE_IF_EXISTS_OR_ADD" };
}

/** Envoy sets no empty header, so the client's own are removed first. */
function settingHeaders({ isForwarded }: ClientCertificate): AnyMessage {
  const names = [VERIFY, SUBJECT, ISSUER, CERT].flatMap((name) => [name, ...otherSpellings(name)]);
  const request_mutations = [
    ...names.map((remove) => ({ remove })),
    { append: setting(SUBJECT, "%DOWNSTREAM_PEER_SUBJECT%") },
    { append: setting(ISSUER, "%DOWNSTREAM_PEER_ISSUER%") },
    ...(isForwarded ? [{ append: setting(CERT, "%DOWNSTREAM_PEER_CERT%") }] : []),
  ];
  return any("envoy.extensions.filters.http.header_mutation.v3.HeaderMutation", {
    mutations: { request_mutations },
  });
}

/** RBAC's own principal would also accept a SAN that looks like the subject. */
function requiringSubject(regex: string): AnyMessage {
  const header = {
    name: SUBJECT,
    string_match: { safe_regex: { regex } },
    treat_missing_header_as_empty: true,
  };
  return any("envoy.extensions.filters.http.rbac.v3.RBAC", {
    rules: {
      action: "ALLOW",
      policies: { subject: { permissions: [{ any: true }], principals: [{ header }] } },
    },
  });
}

/** The route for a valid certificate, for one that is not valid, and for none. */
export function byClientCertificate(route: EnvoyRoute, policy: ClientCertificate): EnvoyRoute[] {
  const { match, name, metadata } = route;
  const answering = (status: number): EnvoyRoute => ({ match, name, metadata, direct_response: { status } });
  const refusal = policy.errorPage
    ? { ...answering(302), response_headers_to_add: [setting("location", formatString(policy.errorPage))] }
    : answering(400);
  const serving = (verdict: string): EnvoyRoute => ({
    ...route,
    request_headers_to_add: [...(route.request_headers_to_add ?? []), setting(VERIFY, verdict)],
  });
  const when = (fact: "presented" | "validated", one: EnvoyRoute): EnvoyRoute => ({
    ...one,
    match: { ...match, tls_context: { presented: wrap(true), [fact]: wrap(true) } },
  });
  return [
    requireMarkers(when("validated", serving("SUCCESS")), [trustMarker(policy.trust)]),
    // Other CAs vouched for it, on an older connection.
    when("validated", answering(421)),
    when(
      "presented",
      policy.mode === "unverified" ? serving("FAILED:unable to verify the certificate") : refusal,
    ),
    policy.mode === "required" ? refusal : serving("NONE"),
  ];
}

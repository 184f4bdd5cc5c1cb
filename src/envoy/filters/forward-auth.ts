/* The authorization servers that a route carries whole. clusters/forward-auth.ts completes each call. */
import type {
  AuthServer,
  GrpcCheck,
  Header,
  HeaderNameMatch,
  HeaderValue,
  UrlTemplate,
} from "../../model/index.ts";
import { exactNames, RESERVED_HEADER_PREFIX, UNSETTABLE_REQUEST_HEADERS } from "../../model/index.ts";
import { any, encode, type Message, wrap } from "../../proto/index.ts";
import type { AnyMessage } from "../../proto/values.ts";
import { clusterName } from "../clusters/cluster.ts";
import { AS_IS, ENCODED, type Setting } from "../clusters/forward-auth.ts";
import { grpcService, timeout } from "../common.ts";
import { withCertificateHeaders } from "./client-certificate.ts";
import { bodySettings, EXT_AUTHZ, type ExtAuthz, names, withoutGrpcContentType } from "./ext-auth.ts";
import type { Filter } from "./filter.ts";
import { formatString } from "./headers.ts";
import { OTHER_ENDPOINTS } from "./retry.ts";

function carried<Key extends "authorization" | "forwardAuth" | "externalAuth">(key: Key): Filter<Key> {
  return {
    policy: key,
    routeFilters: (policy) =>
      policy[key]?.map((server) => extAuthz(withCertificateHeaders(server, policy.clientCertificate))),
  };
}

export const authorization = carried("authorization");
export const forwardAuth = carried("forwardAuth");
export const externalAuth = carried("externalAuth");

const ERROR_CODES = { 403: "Forbidden", 500: "InternalServerError", 503: "ServiceUnavailable" } as const;

const UNSETTABLE = [`${RESERVED_HEADER_PREFIX}.*`, ...UNSETTABLE_REQUEST_HEADERS, "x-forwarded-client-cert"];
/** Copied with all the others, these would describe the request's body as the approval's. */
const ABOUT_THE_BODY = ["content-type", "content-encoding"];

/** The server can change neither the path nor any `x-envoy-*` header, from which Envoy takes timeouts and retries. */
function mutationRules({ call, headersToBackend }: AuthServer): ExtAuthz["decoder_header_mutation_rules"] {
  const disallowed = [...UNSETTABLE, ...(call.kind === "grpc" || headersToBackend ? [] : ABOUT_THE_BODY)];
  return {
    allow_envoy: wrap(false),
    disallow_system: wrap(true),
    disallow_expression: { regex: disallowed.join("|").replaceAll("-", "[-_]") },
  };
}

/** A policy on a Gateway is on each of its routes. */
const encoded = new WeakMap<AuthServer, AnyMessage>();

export function extAuthz(server: AuthServer): AnyMessage {
  const config =
    encoded.get(server) ??
    any(EXT_AUTHZ, {
      ...(server.call.kind === "grpc" ? overGrpc(server, server.call.authority) : overHttp(server)),
      transport_api_version: "V3",
      failure_mode_allow: server.failOpen,
      status_on_error: { code: ERROR_CODES[server.statusOnError] },
      with_request_body: bodySettings(server.body),
      validate_mutations: true,
      decoder_header_mutation_rules: mutationRules(server),
    });
  encoded.set(server, config);
  return config;
}

const OURS: HeaderNameMatch = { kind: "prefix", value: RESERVED_HEADER_PREFIX };

function overGrpc(server: AuthServer, authority: string): ExtAuthz {
  const { upstream, headersToServer } = server;
  return {
    grpc_service: {
      ...grpcService(clusterName(upstream), authority),
      timeout: timeout(server.timeout),
      initial_metadata: settingsOf(server).map(asHeaderValue),
      retry_policy: retryPolicy(server),
    },
    include_peer_certificate: true,
    allowed_headers: headersToServer && names([{ kind: "prefix", value: ":" }, ...headersToServer]),
    disallowed_headers: names([OURS]),
  };
}

/** With these a client could instruct the script or Envoy, or turn the check into a tunnel. */
const NEVER_SENT: readonly HeaderNameMatch[] = [
  OURS,
  { kind: "prefix", value: "x-envoy-" },
  ...exactNames(["connection", "upgrade", "te", "transfer-encoding", "expect"]),
];

function overHttp(server: AuthServer): ExtAuthz {
  const { call, headersToServer: shown, headersToBackend: passed } = server;
  const {
    setHeaders = [],
    hiddenHeaders = [],
    headersToClient = [],
    showsUnderscores,
  } = call.kind === "subrequest" ? call : {};
  const hidden = new Set([...hiddenHeaders, ...setHeaders.map(({ name }) => name)]);
  // Envoy sends this one unless it is disallowed.
  if (shown && !shown.some(({ value }) => value === "authorization")) hidden.add("authorization");
  return {
    allowed_headers: shown ? names(shown) : { patterns: [ANY_NAME] },
    disallowed_headers: names([
      ...NEVER_SENT,
      ...exactNames([...hidden]),
      ...(shown || showsUnderscores ? [] : [UNDERSCORES]),
    ]),
    http_service: {
      server_uri: {
        uri: "http://authorization.invalid",
        cluster: clusterName(server.upstream),
        timeout: timeout(server.timeout),
      },
      path_prefix: call.kind === "copied" ? call.pathPrefix : undefined,
      retry_policy: retryPolicy(server),
      authorization_request: {
        headers_to_add: [
          ...withoutGrpcContentType(shown),
          ...[...setHeaders, ...settingsOf(server)].map(asHeaderValue),
        ],
      },
      authorization_response: {
        allowed_upstream_headers: passed ? names(passed) : { patterns: [ANY_NAME] },
        allowed_client_headers_on_success: names(exactNames(headersToClient)),
      },
    },
  };
}

const ANY_NAME = { safe_regex: { regex: ".*" } };
const UNDERSCORES: HeaderNameMatch = { kind: "contains", value: "_" };

function retryPolicy({
  retries,
  timeout: longest,
}: AuthServer): Message<"envoy.config.core.v3.RetryPolicy"> | undefined {
  if (retries === 0) return undefined;
  return {
    ...OTHER_ENDPOINTS,
    num_retries: wrap(retries),
    retry_on: "connect-failure,refused-stream,reset",
    // Envoy takes `max_interval` for the timeout of each attempt too.
    retry_back_off: { base_interval: timeout(1), max_interval: timeout(longest) },
  };
}

/** What the script in the server's cluster needs to know. */
function settingsOf({ call, reservedHeaders, signIn = [] }: AuthServer): Header[] {
  const common = [
    ...setting("call", call.kind),
    ...setting("reserved", reservedHeaders.join()),
    ...urlSetting("sign-in", signIn),
  ];
  if (call.kind === "grpc") return [...common, ...urlSetting("context", asHexParts(call.context))];
  if (call.kind === "copied") return common;
  return [
    ...common,
    ...setting("method", call.method),
    ...setting("host", call.authority),
    ...setting("refusal-headers", call.refusalHeaders?.join()),
    ...urlSetting("path", call.path),
  ];
}

/** Envoy takes a context only from the settings of a filter chain's own ext_authz, so the script adds it to the CheckRequest. */
function asHexParts(context: GrpcCheck["context"]): UrlTemplate {
  if (context.length === 0) return [];
  const attributes = { context_extensions: Object.fromEntries(context) };
  const hex = encode("envoy.service.auth.v3.AttributeContext", attributes).toString("hex");
  // Envoy limits the length of a header's value.
  return (hex.match(/.{1,16000}/g) ?? []).map((text) => ({ value: [{ text }] }));
}

function setting(name: Setting, text: string | undefined): Header[] {
  return text ? [{ name: RESERVED_HEADER_PREFIX + name, value: [{ text }] }] : [];
}

function urlSetting(name: Setting, url: UrlTemplate): Header[] {
  return url.map(({ value, isEncoded }, index) => ({
    name: `${RESERVED_HEADER_PREFIX}${name}-${index + 1}`,
    value: [{ text: isEncoded ? ENCODED : AS_IS }, ...value] satisfies HeaderValue,
  }));
}

function asHeaderValue({ name, value }: Header): Message<"envoy.config.core.v3.HeaderValue"> {
  return { key: name, value: formatString(value) };
}

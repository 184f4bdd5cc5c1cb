/* nginx's variables in a value, such as `https://$host$request_uri`. Whatever is not a known variable stays text. */
import { type HeaderValue, REAL_IP_HEADER } from "../../../model/index.ts";

/** By the name without `$`. */
export type Variables = ReadonlyMap<string, HeaderValue>;

/** Text, or the name of one of nginx's variables in lower case. */
export type Token = { readonly text: string } | { readonly name: string };

const envoy = (variable: string): HeaderValue => [{ variable }];
const HOST = envoy("REQ(:authority)");
const SCHEME = envoy("REQ(x-forwarded-proto)");
const ADDRESS = envoy("DOWNSTREAM_REMOTE_ADDRESS_WITHOUT_PORT");
const QUERY = envoy("CEL(request.query)");

export const REQUEST_VARIABLES: Variables = new Map(
  Object.entries({
    host: HOST,
    http_host: HOST,
    best_http_host: HOST,
    scheme: SCHEME,
    pass_access_scheme: SCHEME,
    // A response's headers are set after the path was rewritten.
    request_uri: envoy("REQ(x-envoy-original-path?:path)"),
    uri: envoy("PATH(NQ:PATH)"),
    args: QUERY,
    query_string: QUERY,
    is_args: envoy("CEL(request.query==''?'':'?')"),
    request_method: envoy("REQ(:method)"),
    server_protocol: envoy("PROTOCOL"),
    remote_addr: ADDRESS,
    binary_remote_addr: ADDRESS,
    remote_port: envoy("DOWNSTREAM_REMOTE_PORT"),
    // Envoy has already appended the client's address.
    proxy_add_x_forwarded_for: envoy("REQ(x-forwarded-for)"),
    req_id: envoy("REQ(x-request-id)"),
    request_id: envoy("REQ(x-request-id)"),
    msec: envoy("START_TIME(%s.%3f)"),
    ssl_server_name: envoy("REQUESTED_SERVER_NAME"),
    ssl_protocol: envoy("DOWNSTREAM_TLS_VERSION"),
    ssl_cipher: envoy("DOWNSTREAM_TLS_CIPHER"),
    ssl_client_escaped_cert: envoy("DOWNSTREAM_PEER_CERT"),
    ssl_client_s_dn: envoy("DOWNSTREAM_PEER_SUBJECT"),
    ssl_client_i_dn: envoy("DOWNSTREAM_PEER_ISSUER"),
    ssl_client_serial: envoy("DOWNSTREAM_PEER_SERIAL"),
    ssl_client_fingerprint: envoy("DOWNSTREAM_PEER_FINGERPRINT_1"),
  }),
);

const REAL_IP = envoy(`REQ(${REAL_IP_HEADER})`);

/** For a route that has a `realIp`. */
export const BEHIND_PROXIES: Variables = new Map([
  ...REQUEST_VARIABLES,
  ["remote_addr", REAL_IP],
  ["binary_remote_addr", REAL_IP],
]);

export function withConstants(variables: Variables, constants: Readonly<Record<string, string>>): Variables {
  const added = Object.entries(constants).map(([name, text]): [string, HeaderValue] => [name, [{ text }]]);
  return new Map([...variables, ...added]);
}

/** Splits at `$name`, `${name}` and `$1`. */
export function tokensOf(text: string): Token[] {
  // Splitting on a pattern with one group leaves text at even places and names at odd ones.
  return text.split(/\$(\d|\w+|\{\w+\})/).flatMap((part, index): Token[] => {
    if (index % 2 === 0) return part ? [{ text: part }] : [];
    return [{ name: part.replace(/[{}]/g, "").toLowerCase() }];
  });
}

/** Returns the value, or the first variable that we do not have, with its `$`. The caller checks the text for control characters. */
export function expandVariables(text: string, variables = REQUEST_VARIABLES): HeaderValue | string {
  const parts: HeaderValue[] = [];
  for (const token of tokensOf(text)) {
    if ("text" in token) parts.push([token]);
    else {
      const value = variables.get(token.name) ?? fromRequest(token.name);
      if (!value) return `$${token.name.slice(0, 64)}`;
      parts.push(value);
    }
  }
  return parts.flat();
}

/** The name has only letters, digits and underscores, so it cannot end Envoy's operator. */
function fromRequest(name: string): HeaderValue | undefined {
  const [, source, key = ""] = /^(http|arg|upstream_http|sent_http)_(\w{1,64})$/.exec(name) ?? [];
  if (source === "arg") return envoy(`QUERY_PARAM(${key})`);
  return source ? envoy(`${source === "http" ? "REQ" : "RESP"}(${key.replaceAll("_", "-")})`) : undefined;
}

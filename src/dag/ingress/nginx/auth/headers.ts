/* The method and the headers of the request to an `auth-url`. */
import { type HeaderValue, quote, type Subrequest } from "../../../../model/index.ts";
import type { Findings } from "../../../findings.ts";
import { readSettableName } from "../../../policy/auth-servers.ts";
import { TRUSTED_BY_SERVERS } from "../../../policy/forward-auth.ts";
import { checkHost, checkValue } from "../../../policy/header-checks.ts";
import { readConfigMapEntries } from "../../../refs/config-maps.ts";
import { secretKey } from "../../../refs/secrets.ts";
import { type AnnotationReader, UNENFORCEABLE } from "../reader.ts";
import { nameOf, parseSnippet, SnippetFault } from "../snippets/syntax.ts";
import type { Place } from "./server.ts";
import { constantIn, type Target, valueIn } from "./urls.ts";

type Request = Omit<Subrequest, "kind" | "path" | "headersToClient" | "refusalHeaders">;

/** A name and a value with variables, and the annotation that has them. An empty value leaves the header out. */
type Written = readonly [name: string, value: string, at: string];

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE"];
const MOST_HEADERS = 64;
const CLIENT_CERTIFICATE = ["cert", "verify", "subject-dn", "issuer-dn"].map((name) => `ssl-client-${name}`);
/** With `use-forwarded-headers`, the load balancer vouches for these. */
const FROM_THE_PROXY = ["x-forwarded-host", "x-forwarded-port", "x-forwarded-prefix"];

export function readRequest(
  annotations: AnnotationReader,
  target: Target,
  place: Place,
  isGlobal: boolean,
): Request {
  const { location, context } = place;
  const ofSnippet = readSnippet(annotations, isGlobal || context.settings.routing.ingressNginx.allowSnippets);
  const method = annotations.value(
    "auth-method",
    (text) => METHODS.find((one) => one === text),
    `one of ${METHODS.join(", ")}`,
  );
  const written = [
    ...defaultsOf(annotations, target, method),
    ...readConfigMap(annotations, place),
    ...ofSnippet.headers,
  ];
  if (written.length > MOST_HEADERS)
    annotations.reject("auth-url", `has over ${MOST_HEADERS} headers for its server`);

  const values = new Map<string, HeaderValue>();
  let authority = target.hostname;
  for (const [spelled, text, at] of written.slice(0, MOST_HEADERS)) {
    const findings = annotations.at(at);
    if (spelled.toLowerCase() === "host")
      authority = readHost(text, target, place, isGlobal, findings) ?? authority;
    // Snippets clear these, and the check has none of its own.
    else if (text || !/^(connection|content-length|upgrade)$/i.test(spelled))
      values.set(readSettableName(spelled, findings) ?? "", readValue(text, location.variables, findings));
  }
  const { useForwardedHeaders, allowsUnderscores } = context.config;
  // ingress-nginx would pass on what the client claims in these.
  const forgeable = TRUSTED_BY_SERVERS.filter(
    (name) => !(useForwardedHeaders && FROM_THE_PROXY.includes(name)),
  );
  const all = [...values].map(([name, value]) => ({ name, value }));
  return {
    method: ofSnippet.method ?? method ?? "GET",
    authority,
    setHeaders: all.filter(({ value }) => value.length > 0),
    hiddenHeaders: [...new Set([...forgeable, ...CLIENT_CERTIFICATE, ...values.keys()])],
    ...(allowsUnderscores && { showsUnderscores: true }),
  };
}

function defaultsOf(
  annotations: AnnotationReader,
  { hostname, viaOwnHost }: Target,
  method: string | undefined,
): Written[] {
  const values = {
    "x-original-url": "$scheme://$http_host$request_uri",
    "x-original-method": "$request_method",
    "x-sent-from": "nginx-ingress-controller",
    "x-real-ip": "$remote_addr",
    "x-forwarded-for": "$remote_addr",
    ...(method && { "x-original-uri": "$request_uri", "x-scheme": "$pass_access_scheme" }),
    ...(viaOwnHost && { "x-forwarded-host": hostname, "x-forwarded-proto": viaOwnHost }),
  };
  const redirect = annotations.written("auth-request-redirect") ?? "$request_uri";
  return [
    ...Object.entries(values).map(([name, value]): Written => [name, value, "auth-url"]),
    ["x-auth-request-redirect", redirect, "auth-request-redirect"],
  ];
}

function readValue(text: string, variables: Place["location"]["variables"], findings: Findings): HeaderValue {
  const value = valueIn(text, variables);
  if (typeof value === "string") return findings.error(UNENFORCEABLE, value) ?? [];
  checkValue(
    value.map((part) => ("text" in part ? part.text : `%${part.variable}`)).join(""),
    UNENFORCEABLE,
    findings,
  );
  return value;
}

/** Under another Host, a listed server may be another site. */
function readHost(
  text: string,
  { upstream }: Target,
  { location, context }: Place,
  isGlobal: boolean,
  findings: Findings,
): string | undefined {
  if (!isGlobal && (upstream.dns || upstream.namespace !== context.namespace))
    return findings.error(UNENFORCEABLE, "may set Host only for a Service of this namespace");
  const host = constantIn(text, location);
  if (host === undefined) return findings.error(UNENFORCEABLE, "sets a Host that differs between requests");
  checkHost(host, UNENFORCEABLE, findings);
  return host;
}

const OF_CONFIG_MAP = "auth-proxy-set-headers";

/** Its `namespace/name`, if it is the namespace's own. */
export function headersConfigMap(annotations: AnnotationReader, namespace: string): string | undefined {
  const written = annotations.written(OF_CONFIG_MAP);
  const key = written && secretKey(written, namespace);
  return key?.startsWith(`${namespace}/`) ? key : undefined;
}

function readConfigMap(annotations: AnnotationReader, { context }: Place): Written[] {
  if (!annotations.written(OF_CONFIG_MAP)) return [];
  const key = headersConfigMap(annotations, context.namespace);
  if (!key) return annotations.reject(OF_CONFIG_MAP, "must name a ConfigMap of this namespace") ?? [];
  const found = readConfigMapEntries(key, context);
  if ("fault" in found)
    return annotations.reject(OF_CONFIG_MAP, `ConfigMap ${quote(key)} ${found.fault}`) ?? [];
  return [...found.entries].map(([name, value]) => [name, value.trim(), OF_CONFIG_MAP]);
}

const SNIPPET = "auth-snippet";
const TUNING =
  /^(proxy_(buffer|busy_buffer|cache|no_cache|http_version|ssl_server_name|\w+_timeout)\w*|access_log)$/;

function readSnippet(
  annotations: AnnotationReader,
  isAllowed: boolean,
): { headers: Written[]; method?: string } {
  const text = annotations.written(SNIPPET);
  const result: { headers: Written[]; method?: string } = { headers: [] };
  if (!text) return result;
  const refuse = (message: string): undefined =>
    annotations.reject(SNIPPET, `may control access, and ${message}`);
  if (!isAllowed) return refuse("is not served, because ingressNginx.allowSnippets is off") ?? result;
  const directives = parseSnippet(text);
  if (directives instanceof SnippetFault) return refuse(directives.message) ?? result;
  for (const directive of directives) {
    const { name, args, block } = directive;
    const [first = "", second = ""] = args;
    if (name === "proxy_set_header" && args.length === 2) result.headers.push([first, second, SNIPPET]);
    else if (name === "proxy_method" && METHODS.includes(args.join())) result.method = first;
    else if (block || !(TUNING.test(name) || `${name} ${args.join()}` === "proxy_pass_request_body off"))
      refuse(`has ${nameOf(directive)}, which Bulkhead does not serve there`);
  }
  return result;
}

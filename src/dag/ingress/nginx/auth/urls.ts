/* URLs with nginx's variables, and the server that an `auth-url` leads to. */
import {
  ANY_HOST,
  type HeaderValue,
  isWildcard,
  type Upstream,
  type UrlTemplate,
} from "../../../../model/index.ts";
import { Findings } from "../../../findings.ts";
import { resolveOwnService, resolveUrl, type Server } from "../../../refs/servers.ts";
import type { Location } from "../family.ts";
import type { AnnotationReader } from "../reader.ts";
import { expandVariables, type Variables, withConstants } from "../variables.ts";
import type { Place } from "./server.ts";

/** A check comes before any rewrite, so the path is still the client's. */
export const REQUEST_URI: HeaderValue = [{ variable: "REQ(:path)" }];

/** Returns the value, or what is wrong with the text. That never quotes it, since it may hold a credential. */
export function valueIn(text: string, variables: Variables): HeaderValue | string {
  const value = expandVariables(text, new Map([...variables, ["request_uri", REQUEST_URI]]));
  return typeof value === "string" ? "has a variable that Bulkhead lacks" : value;
}

/** The same for a URL. */
export function templateOf(text: string, variables: Variables): UrlTemplate | string {
  if (!/^[!-~]{0,2200}$/.test(text))
    return "is too long for a URL, or holds a space or a letter that is not ASCII";
  const template: UrlTemplate[number][] = [];
  for (const [index, part] of text.split(/\$(?:escaped_request_uri\b|\{escaped_request_uri\})/i).entries()) {
    const value = valueIn(part, variables);
    if (typeof value === "string") return value;
    if (index > 0) template.push({ value: REQUEST_URI, isEncoded: true });
    if (value.length > 0) template.push({ value });
  }
  return template;
}

/** Returns the text if all its variables are the same for every request to this path. */
export function constantIn(text: string, location: Location): string | undefined {
  const { host, server, variables } = location;
  const ofHost: Record<string, string> =
    host === ANY_HOST || isWildcard(host) ? {} : { host, http_host: host, best_http_host: host };
  const scheme = server.hasTls ? "https" : "http";
  return textOf(
    expandVariables(text, withConstants(variables, { ...ofHost, scheme, pass_access_scheme: scheme })),
  );
}

function textOf(value: HeaderValue | string): string | undefined {
  if (typeof value === "string" || value.some((part) => "variable" in part)) return undefined;
  return value.map((part) => ("text" in part ? part.text : "")).join("");
}

export interface Target {
  readonly upstream: Upstream;
  readonly hostname: string;
  readonly path: UrlTemplate;
  /** It stands in for a request to the Ingress's own host, by this scheme. */
  readonly viaOwnHost?: string;
}

/** The origin, the path, and the query with its `?`. */
const URL_PARTS = /^(.*?:\/\/.*?)((?:\/|\$\{?(?:request_)?uri\b).*?)?(\?.*)?$/s;

export function resolveAuthUrl(
  annotations: AnnotationReader,
  place: Place,
  isGlobal: boolean,
): Target | undefined {
  const { location, context } = place;
  const written = annotations.written("auth-url") ?? "";
  const whole = templateOf(written, location.variables);
  if (typeof whole === "string") return annotations.reject("auth-url", whole);
  const [, writtenOrigin = written, writtenPath = "/", query = ""] = URL_PARTS.exec(written) ?? [];
  const origin = constantIn(writtenOrigin, location);
  if (origin === undefined)
    return annotations.reject("auth-url", "has a variable in its host that differs between requests");

  // A path that the client has a part in could be any, so the whole server must be allowed.
  const fixedPath = textOf(expandVariables(writtenPath, location.variables));
  const url = origin + (fixedPath ?? "/");
  const ownHost = fixedPath === undefined ? undefined : onOwnHost(url, place);
  // The variables in a host are the tenant's choice.
  const urls = isGlobal && origin === writtenOrigin ? "any" : "listed";
  const server =
    ownHost ?? resolveUrl(url, { urls, unverifiedTls: true }, context, annotations.at("auth-url"));
  if (!server) return undefined;

  const rest = templateOf((fixedPath === undefined ? writtenPath : "") + query, location.variables);
  if (typeof rest === "string") return annotations.reject("auth-url", rest);
  const { hostname, protocol } = new URL(server.origin);
  return {
    upstream: server.upstream,
    hostname,
    path: fixedPath === undefined ? rest : [{ value: [{ text: server.path }] }, ...rest],
    ...(ownHost && { viaOwnHost: protocol.slice(0, -1) }),
  };
}

/**
 * oauth2-proxy's guide has `https://$host/oauth2/auth`, which another Ingress of the namespace serves. Its Service is then
 * called directly, and not by way of the load balancer and Envoy.
 */
function onOwnHost(text: string, { location, context }: Place): Server | undefined {
  const url = /^https?:\/\/[^@\\]*$/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (url?.host !== location.host) return undefined;
  const service = context.plainBackendAt(location.host, url.pathname);
  const found = service && resolveOwnService(service, context, new Findings([]));
  return found && { upstream: found, origin: url.origin, authority: url.host, path: url.pathname };
}

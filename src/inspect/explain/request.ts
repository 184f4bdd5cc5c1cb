import { isToken } from "../../dag/text.ts";
import { quote, type Scheme } from "../../model/index.ts";
import { UserError } from "../../telemetry/errors.ts";

/** A request, as its client sends it. */
export interface HttpRequest {
  readonly method: string;
  readonly isTls: boolean;
  /** The name in the URL, which a TLS client sends as its SNI. */
  readonly serverName: string;
  readonly port: number;
  readonly authority: string;
  readonly path: string;
  /** With its request mark, or empty. */
  readonly query: string;
  /** By lower-case name. */
  readonly headers: ReadonlyMap<string, string>;
  /** Only this Gateway's Envoys, as `namespace/name`. */
  readonly gateway: string | undefined;
  /** What the filter chain has set on the connection. */
  readonly filterState?: ReadonlyMap<string, string>;
}

export interface RequestText {
  readonly url: string;
  readonly method?: string | undefined;
  /** Each is `Name: value`. */
  readonly headers?: readonly string[] | undefined;
  readonly gateway?: string | undefined;
}

/** Reads a request written as curl's arguments are. */
export function readRequest({ url: written, method = "GET", ...more }: RequestText): HttpRequest {
  const { headers: lines = [], gateway } = more;
  const text = /^[a-z][-+.a-z\d]*:\/\//i.test(written.trim()) ? written.trim() : `http://${written.trim()}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^(http|ws)s?:$/.test(url.protocol))
    throw new UserError("that is not a URL; write it like https://example.com/path");
  if (!isToken(method)) throw new UserError(`${quote(method)} is not an HTTP method`);
  const isTls = url.protocol.endsWith("ss:") || url.protocol === "https:";
  const headers = readHeaders(
    url.protocol.startsWith("ws") ? [...lines, "upgrade: websocket", "connection: upgrade"] : lines,
  );
  return {
    method: method.toUpperCase(),
    isTls,
    serverName: url.hostname.replace(/\.$/, ""),
    port: Number(url.port || (isTls ? 443 : 80)),
    authority: headers.get("host") ?? url.host,
    path: url.pathname,
    query: url.search,
    headers,
    gateway,
  };
}

/** An error never quotes a value, since it may be a token. */
function readHeaders(lines: readonly string[]): Map<string, string> {
  const headers = new Map<string, string>();
  for (const [index, line] of lines.entries()) {
    const [, name = "", value = ""] = /^([^:]*):(.*)$/s.exec(line) ?? [];
    if (!isToken(name.trim())) throw new UserError(`header ${index + 1} is not written like "Name: value"`);
    const key = name.trim().toLowerCase();
    headers.set(key, headers.has(key) ? `${headers.get(key)},${value.trim()}` : value.trim());
  }
  return headers;
}

export function schemeOf({ isTls }: HttpRequest): Scheme {
  return isTls ? "https" : "http";
}

export function hostNameIn({ authority }: HttpRequest): string {
  return authority.toLowerCase().replace(/:\d*$/, "");
}

/** Includes the pseudo-headers, and `x-forwarded-proto`, which Envoy sets before it routes. */
export function headerOf(written: string, request: HttpRequest): string | undefined {
  const { headers, method, authority, path, query } = request;
  const name = written.toLowerCase();
  if (name === ":method") return method;
  if (name === ":authority" || name === "host") return authority;
  if (name === ":path") return path + query;
  if (name === ":scheme" || name === "x-forwarded-proto") return schemeOf(request);
  return headers.get(name);
}

/** Envoy matches the first parameter of that name, without decoding it. */
export function parameterOf(name: string, { query }: HttpRequest): string | undefined {
  const pairs = query.slice(1).split("&");
  return pairs.find((one) => one === name || one.startsWith(`${name}=`))?.slice(name.length + 1);
}

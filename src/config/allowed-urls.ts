/* The administrator's list of the URLs that Envoy may fetch for a tenant. Both sides are compared as parsed, never as text. */

/** An entry of `limits.allowedURLs`. */
export interface AllowedUrl {
  /** With its colon. */
  readonly protocol: string;
  /** A first label of `*` stands for one or more. */
  readonly hostname: string;
  /** Empty for the scheme's default. */
  readonly port: string;
  /** Without a slash at its end, so empty for the whole server. */
  readonly path: string;
}

/** Returns undefined unless it is an http or https URL that has nothing after its path. */
export function parseAllowedUrl(text: string): AllowedUrl | undefined {
  if (!/^https?:\/\/[^\s\\?#]+$/i.test(text) || !URL.canParse(text)) return undefined;
  const { protocol, hostname, port, pathname, username, password } = new URL(text);
  if (username || password || hostname.replace(/^\*\.(?=.)/, "").includes("*")) return undefined;
  return { protocol, hostname, port, path: pathname.replace(/\/$/, "") };
}

export function isAllowedUrl(url: URL, list: readonly AllowedUrl[]): boolean {
  return list.some(
    ({ protocol, hostname, port, path }) =>
      protocol === url.protocol &&
      port === url.port &&
      (hostname.startsWith("*.") ? url.hostname.endsWith(hostname.slice(1)) : url.hostname === hostname) &&
      isAtOrBelow(url.pathname, path),
  );
}

/** Some server reads each of these as a way up: `..%2f`, `..;` and `%252e`. The parser has already resolved `..` and `%2e%2e`. */
const MAY_LEAD_UP = /[%;]|\.\./;

function isAtOrBelow(path: string, allowed: string): boolean {
  if (allowed === "" || path === allowed) return true;
  return path.startsWith(`${allowed}/`) && !MAY_LEAD_UP.test(path.slice(allowed.length));
}

import type { PolicyUpstream } from "./policy.ts";
import type { Upstream } from "./upstream.ts";

/** What replaces the responses with these statuses. No two pages of a route share a status. */
export interface ErrorPage {
  readonly statusCodes: readonly number[];
  readonly source: TextPage | BackendPage;
  /** Set for an Envoy that can show no page without a script. */
  readonly byScript?: true;
}

export interface TextPage {
  readonly kind: "text";
  readonly body: string;
  readonly contentType: string;
}

/** Envoy fetches it for each response. No route is involved, so it leads to no other backend. */
export interface BackendPage {
  readonly kind: "backend";
  readonly upstream: Upstream;
  readonly authority: string;
  readonly path: string;
  /**
   * As ingress-nginx does: the backend is told of the request, with these headers too, and its status and headers
   * become the response's.
   */
  readonly takesOver?: { readonly headers: readonly (readonly [string, string])[] } | undefined;
  /** A backend's own errors pass unchanged. */
  readonly onlyForEnvoysErrors?: true | undefined;
  /**
   * For a response that may be an access control's refusal.
   * - fixed: the page's backend learns nothing of the request, and the status stays.
   * - none: it is not asked, because it may be what the access control protects.
   */
  readonly onRefusal?: "fixed" | "none" | undefined;
}

/** A route works without them. */
export function upstreamsOfPages(pages: readonly ErrorPage[]): PolicyUpstream[] {
  return pages.flatMap(({ source }) =>
    source.kind === "backend" ? { upstream: source.upstream, isRequired: false } : [],
  );
}

/** Only a script can fetch a page, or keep the header with which a 401 asks for a password. */
export function needsScript(pages: readonly ErrorPage[]): boolean {
  return pages.some(
    ({ source, statusCodes, byScript }) => byScript || source.kind === "backend" || statusCodes.includes(401),
  );
}

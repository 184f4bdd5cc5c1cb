import { RE2JS } from "re2js";
import { type HeaderValue, NOT_FOUND, quote, type Route } from "../../../../model/index.ts";
import { exact, type Family, type Location, NGINX_PREFIX } from "../family.ts";
import { editingHeaders, setting } from "../headers.ts";
import { isRegex, wholePathRegex, withFinalSlash } from "../locations.ts";
import type { AnnotationReader } from "../reader.ts";
import { lacking, rewriting } from "../rewriting.ts";
import { expandVariables } from "../variables.ts";

const TARGET = "rewrite-target";
const PREFIX = "x-forwarded-prefix";

/** What ingress-nginx accepts in a path with groups and variables. */
export const PATH_WITH_VARIABLES = /^[-\w.~/:$]{1,1024}$/;

export const rewrites: Family = {
  rows: {
    "use-regex": exact(
      "Turns the paths that the namespace has on the host into regexes that ignore case and are open at the end. They are RE2's, which has no lookaround: such a path answers 503.",
    ),
    [TARGET]: exact(
      "Replaces the whole path, with `$1` to `$9` for its groups, and turns on `use-regex`. A URL answers 302. Escapes such as `%2F` stay as they came.",
    ),
    [PREFIX]: exact(
      "Sets `X-Forwarded-Prefix` where a rewrite applies. A value with `$1` is left out, and reported.",
    ),
  },
  parse(annotations) {
    const target = targetIn(annotations);
    const prefix = annotations.matching(PREFIX, PATH_WITH_VARIABLES, "a path");
    return {
      editRoute(route, location) {
        warnOfOtherNamespaces(annotations, location);
        if (!asksForRegex(annotations, location.path)) return [route, ...withFinalSlash(route, location)];
        if (!target || target === location.path || route.action === NOT_FOUND) return route;
        const rewritten = withTarget(route, target, location);
        const value = prefix && expanded(PREFIX, prefix, location, annotations);
        return value ? editingHeaders(rewritten, { request: setting(PREFIX, value) }) : rewritten;
      },
    };
  },
};

function targetIn(annotations: AnnotationReader): string | undefined {
  return annotations.matching(TARGET, PATH_WITH_VARIABLES, "a path or a URL without a query");
}

export function asksForRegex(annotations: AnnotationReader, path: string): boolean {
  return annotations.flag("use-regex") || (targetIn(annotations) ?? path) !== path;
}

function warnOfOtherNamespaces(
  annotations: AnnotationReader,
  { server, host, path, isHostRoot }: Location,
): void {
  if (server.isRegexElsewhere && !server.isRegex && !isHostRoot && path !== "/")
    annotations.differs(
      "use-regex",
      `is on an Ingress of another namespace for ${quote(host)}. In ingress-nginx that turns this one's paths into regexes too; here it does not`,
    );
}

/** Reports a variable that we lack. */
export function expanded(
  name: string,
  text: string,
  { variables }: Location,
  annotations: AnnotationReader,
): HeaderValue | undefined {
  const value = expandVariables(text, variables);
  return typeof value === "string" ? annotations.reject(name, lacking(value)) : value;
}

function withTarget(route: Route, target: string, location: Location): Route {
  const pattern = wholePathRegex(isRegex(location) ? location.path : RE2JS.quote(location.path));
  const rewritten = rewriting(route, { pattern, target }, location);
  if (typeof rewritten !== "string") return rewritten;
  // Without its rewrite, the path would offer another part of its backend.
  location.findings.error("RouteError/PathRewriteNotValid", `${NGINX_PREFIX}${TARGET}: ${rewritten}`);
  return route;
}

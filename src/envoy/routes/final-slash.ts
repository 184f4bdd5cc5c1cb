import type { Message } from "../../proto/index.ts";
import type { EnvoyRoute } from "../filters/filter.ts";

type HeaderMatcher = Message<"envoy.config.route.v3.HeaderMatcher">;

const ENDS_IN_SLASH: HeaderMatcher[] = [
  { name: ":path", string_match: { suffix: "/" } },
  { name: ":path", string_match: { contains: "?" }, invert_match: true },
];

/** A redirect, after a copy that leaves out a final `/` which no query follows. */
export function strippingFinalSlash(route: EnvoyRoute): EnvoyRoute[] {
  const regex_rewrite = { pattern: { regex: "(.)/$" }, substitution: "\\1" };
  return [narrowed({ ...route, redirect: { ...route.redirect, regex_rewrite } }, ENDS_IN_SLASH), route];
}

export function narrowed(route: EnvoyRoute, headers: readonly HeaderMatcher[]): EnvoyRoute {
  return { ...route, match: { ...route.match, headers: [...(route.match?.headers ?? []), ...headers] } };
}

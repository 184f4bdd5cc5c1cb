/* nginx's `rewrite`: a path that matches a pattern becomes a target, or is redirected to it. */
import { RE2JS } from "re2js";
import { quote, type Redirect, type RegexRewrite, type Route } from "../../../model/index.ts";
import { Findings } from "../../findings.ts";
import { readRegexRewrite } from "../../policy/regex-rewrite.ts";
import { answering, ORIGIN, redirecting } from "./answers.ts";
import type { Location } from "./family.ts";
import { expandVariables, tokensOf } from "./variables.ts";

export interface Rewrite {
  /** It is valid, and matches the whole path. */
  readonly pattern: string;
  readonly target: string;
  /** Given if the target is to be a redirect. A URL always is, with 302. */
  readonly status?: number | undefined;
}

const URL_START = /^(https?|\$scheme):\/\/([^/]*)(.*)$/;

/** Returns the route, or why the rewrite cannot be made. */
export function rewriting(route: Route, rewrite: Rewrite, location: Location): Route | string {
  const { pattern, target, status } = rewrite;
  if (status !== undefined || URL_START.test(target)) return redirectingTo(route, rewrite, location);
  const regex = regexOf(pattern, target, location);
  if (typeof regex === "string") return regex;
  const isFixed = regex.replacement.every((part) => typeof part === "string");
  return {
    ...route,
    policy: { ...route.policy, rewrite: isFixed ? { path: regex.replacement.join("") } : { regex } },
  };
}

function redirectingTo(
  route: Route,
  { pattern, target, status = 302 }: Rewrite,
  location: Location,
): Route | string {
  if (!/\$\d/.test(target)) {
    // nginx appends the request's query, unless the target ends in a question mark.
    const withQuery = target.includes("?") ? target.replace(/\?$/, "") : `${target}$is_args$args`;
    const value = expandVariables(
      withQuery.startsWith("/") ? ORIGIN + withQuery : withQuery,
      location.variables,
    );
    return typeof value === "string" ? lacking(value) : redirecting(route, status, value);
  }
  const [, scheme, authority = "$host", path = target] =
    URL_START.exec(target.replace(/^([^/]*\/\/[^/]+?)(?=\$\d)/, "$1/")) ?? [];
  const [, host, port] = /^([-\w.]+)(?::(\d{1,5}))?$/.exec(authority) ?? [];
  if (!host && !["$host", "$http_host"].includes(authority))
    return `${quote(authority)} cannot be the host of a redirect with groups`;
  const regex = regexOf(pattern, path, location);
  if (typeof regex === "string") return regex;
  const redirect: Redirect = {
    kind: "redirect",
    status,
    scheme: scheme?.startsWith("http") ? scheme : undefined,
    host,
    port: port ? Number(port) : undefined,
    // A group that begins with a slash must not double the one before it.
    regex: /\/\/[^/]+\$\d/.test(target) ? { ...regex, replacement: regex.replacement.slice(1) } : regex,
  };
  return answering(route, redirect);
}

function regexOf(pattern: string, target: string, { variables }: Location): RegexRewrite | string {
  const groups = RE2JS.compile(pattern).groupCount();
  const tokens = tokensOf(target);
  // `$uri` is one more group, around all the others.
  const shift = Number(tokens.some((token) => "name" in token && token.name === "uri"));
  let text = "";
  for (const token of tokens) {
    if ("text" in token) text += token.text;
    else if (token.name === "uri") text += "$1";
    // In nginx a group that does not exist is empty.
    else if (/^[1-9]$/.test(token.name))
      text += Number(token.name) > groups ? "" : `$${Number(token.name) + shift}`;
    else {
      const [constant] = variables.get(token.name) ?? [];
      if (!constant || !("text" in constant)) return lacking(`$${token.name}`);
      text += constant.text;
    }
  }
  const findings = new Findings([]);
  const regex = readRegexRewrite(shift ? `(${pattern})` : pattern, text, findings);
  return regex ?? findings.problems.map(({ message }) => message).join("; ");
}

export function lacking(variable: string): string {
  return `has ${quote(variable)}, which Bulkhead lacks here`;
}

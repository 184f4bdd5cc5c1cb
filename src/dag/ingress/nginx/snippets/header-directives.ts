/* The directives that set and clear headers. */
import type { HeaderValue, Route } from "../../../../model/index.ts";
import { Findings } from "../../../findings.ts";
import {
  asRequestEdits,
  asResponseEdits,
  checkHost,
  checkName,
  checkValue,
} from "../../../policy/header-checks.ts";
import type { NginxContext } from "../family.ts";
import { editingHeaders, setting } from "../headers.ts";
import { expandVariables, type Variables } from "../variables.ts";
import { type Directive, SnippetFault } from "./syntax.ts";

const FAULT = "IngressError/IgnoredAnnotation";

/** An empty value clears the header. */
type Written = readonly [name: string, value: string];

const withColon = (args: readonly string[]): Written[] =>
  args.map((arg) => [arg.replace(/:.*/s, "").trim(), /:(.*)/s.exec(arg)?.[1]?.trim() ?? ""]);
const cleared = (args: readonly string[]): Written[] => args.map((arg) => [arg.replace(/:$/, ""), ""]);
const pair = ([name = "", value, ...more]: readonly string[]): Written[] =>
  value === undefined || more.some((word) => word !== "always") ? [] : [[name, value]];

const OF_REQUESTS = new Map([
  ["proxy_set_header", pair],
  ["grpc_set_header", pair],
  ["more_set_input_headers", withColon],
  ["more_clear_input_headers", cleared],
]);

const OF_RESPONSES = new Map([
  ["add_header", pair],
  ["more_set_headers", withColon],
  ["more_clear_headers", cleared],
  ["proxy_hide_header", cleared],
]);

export function editsRequest({ name }: Directive): boolean {
  return OF_REQUESTS.has(name);
}

export function editsResponse({ name }: Directive): boolean {
  return OF_RESPONSES.has(name);
}

export function withHeaderDirective(
  route: Route,
  directive: Directive,
  variables: Variables,
  context: NginxContext,
): Route | SnippetFault {
  const { name, args } = directive;
  const written = (OF_REQUESTS.get(name) ?? OF_RESPONSES.get(name))?.(args) ?? [];
  if (written.length === 0 || args.some((arg) => /^-[a-z]$/.test(arg)))
    return new SnippetFault(`has ${name} in a form that Bulkhead lacks`);
  const findings = new Findings([]);
  let edited = route;
  for (const [spelled, text] of written) {
    const header = spelled.toLowerCase();
    const value = expandVariables(text, variables);
    if (typeof value === "string") return new SnippetFault(`has ${name} with a variable that Bulkhead lacks`);
    checkName(header, new Set(), FAULT, findings);
    checkValue(value.map((part) => ("text" in part ? part.text : part.variable)).join(""), FAULT, findings);
    edited = editsRequest(directive)
      ? onRequest(edited, header, value, context, findings)
      : onResponse(edited, header, value, directive, findings);
    if (findings.problems.length > 0 || header.includes("*"))
      return new SnippetFault(`has ${name} with a header or a value that cannot be set`);
  }
  return edited;
}

function onRequest(
  route: Route,
  name: string,
  value: HeaderValue,
  { limits }: NginxContext,
  findings: Findings,
): Route {
  // Guides write these two for websockets, which work without them.
  if (name === "upgrade" || name === "connection") return route;
  if (name === "host") {
    if (
      value.length === 1 &&
      value.every((part) => "variable" in part && part.variable === "REQ(:authority)")
    )
      return route;
    const host = value.map((part) => ("text" in part ? part.text : " ")).join("");
    checkHost(host, FAULT, findings);
    return editingHeaders(route, { host });
  }
  const edits = value.length > 0 ? setting(name, value) : { set: [], remove: [name] };
  return editingHeaders(route, { request: asRequestEdits(edits, limits, findings) });
}

function onResponse(
  route: Route,
  name: string,
  value: HeaderValue,
  { name: directive, args }: Directive,
  findings: Findings,
): Route {
  if (name === "host") findings.error(FAULT, "a response has no Host");
  const header = { name, value };
  // Envoy works out the framing itself, and sends no body for a 204.
  if (name === "content-length" && value.every((part) => "text" in part && part.text === "0")) return route;
  asResponseEdits({ set: [header], remove: [] }, findings);
  if (directive !== "add_header")
    return editingHeaders(route, {
      response: value.length > 0 ? setting(name, value) : { set: [], remove: [name] },
    });
  if (value.length === 0) return route;
  if (args[2] === "always")
    return editingHeaders(route, { response: { set: [], add: [header], remove: [] } });
  return {
    ...route,
    policy: { ...route.policy, successHeaders: [...(route.policy.successHeaders ?? []), header] },
  };
}

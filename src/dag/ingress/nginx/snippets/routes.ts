/* What a snippet's directives make of a route. Each `if`, `location` and `rewrite` is one more route before it. */
import { RE2JS } from "re2js";
import { NOT_FOUND, type Route, type ValueMatch } from "../../../../model/index.ts";
import { allOf } from "../../../policy/ip-filter.ts";
import { answering } from "../answers.ts";
import type { Location, NginxContext } from "../family.ts";
import { expandVariables, type Variables } from "../variables.ts";
import { returning, rewritten } from "./actions.ts";
import { isAddressRule, readAddressRules } from "./addresses.ts";
import { type Condition, hidingEscapes, readCondition, readLocation } from "./conditions.ts";
import { editsRequest, editsResponse, withHeaderDirective } from "./header-directives.ts";
import { type Directive, nameOf, SnippetFault } from "./syntax.ts";

/** Where directives are written. */
export type Level = "server" | "location" | "if" | "serverLocation";

export interface Scope {
  readonly location: Location;
  readonly context: NginxContext;
  /** Takes why a directive is left out. Its paths still serve. */
  warn(message: string): void;
  /** The same for one that may control access. */
  refuse(message: string): void;
}

/** The requests that meet all of `conditions` get `route`. */
export interface Branch {
  readonly conditions: readonly Condition[];
  readonly route: Route;
  /** For a rewrite after which nginx would run the directives again: the new path. */
  readonly leadsTo?: string;
}

/** The first branch that matches a request gets it, and `rest` the others. */
export interface Branches {
  readonly branches: readonly Branch[];
  readonly rest: Route;
  /** No later directive is reached. */
  readonly isFinal?: boolean;
}

/** They tune nginx, or change only the form of a response. */
const HARMLESS =
  /^(?:proxy_(?:buffer|busy|max_temp|request_buffering|http_version|\w+_timeout|redirect|cookie_|cache|next_upstream|pass_header|ignore_headers)\w*|grpc_\w+_timeout|client_\w+|large_client_header_buffers|keepalive_\w+|send_timeout|(?:gzip|brotli|sub_filter|charset)\w*|(?:access|error|rewrite)_log|log_not_found|expires|etag|chunked_transfer_encoding|default_type|server_tokens|tcp_no\w+|underscores_in_headers|\w+_(?:in_)?redirect|http2_\w+)$/;

const RUN_IN_ORDER = ["if", "location", "rewrite", "return"];

export function runDirectives(
  route: Route,
  directives: readonly Directive[],
  level: Level,
  outer: Scope,
): Branches {
  const scope = {
    ...outer,
    location: { ...outer.location, variables: variablesAfter(directives, level, outer) },
  };
  const base = withAddressRules(withSettings(route, directives, level, scope), directives, scope);
  const ordered = directives.filter(({ name }) => RUN_IN_ORDER.includes(name));
  const [deciding, others]: [Branch[], Branch[]] = [[], []];
  // nginx chooses a location only after the server's own directives have run.
  for (const directive of ordered.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    const result = run(base, directive, level, scope);
    if (result instanceof SnippetFault) scope.refuse(result.message);
    else if (result.isFinal) return { ...result, branches: deciding };
    // A branch that only edits headers or the path must not keep a request from a later one that refuses it.
    else for (const one of result.branches) (decides(one, base) ? deciding : others).push(one);
  }
  return { branches: [...deciding, ...others], rest: base };
}

/** Exact locations come first, then regexes as written, then prefixes from the longest. */
function rankOf({ name, args }: Directive): number {
  if (name !== "location") return 0;
  return args[0] === "=" ? 1 : args[0]?.startsWith("~") ? 2 : 3 + 1 / (args.at(-1)?.length ?? 1);
}

function decides({ route, leadsTo }: Branch, base: Route): boolean {
  return !leadsTo && (route.action !== base.action || route.policy.rewrite !== base.policy.rewrite);
}

/** `set` is served only where it always runs. */
function variablesAfter(
  directives: readonly Directive[],
  level: Level,
  { location, refuse }: Scope,
): Variables {
  const variables = new Map(location.variables);
  for (const { args } of directives.filter(({ name }) => name === "set")) {
    const name = /^\$(\w+)$/.exec(args[0] ?? "")?.[1]?.toLowerCase();
    const value = args.length === 2 ? expandVariables(args[1] ?? "", variables) : "";
    // Setting one of nginx's own could change anything, such as the backend.
    const isOwn =
      name && !variables.has(name) && !/^(?:proxy|pass|best|auth|limit|http|force|ssl)_/.test(name);
    if (isOwn && level !== "if" && typeof value !== "string" && value.length < 64) variables.set(name, value);
    else refuse("has a set that Bulkhead cannot follow");
  }
  return variables;
}

function withSettings(route: Route, directives: readonly Directive[], level: Level, scope: Scope): Route {
  let edited = route;
  for (const directive of directives) {
    const { name, block } = directive;
    if (RUN_IN_ORDER.includes(name) || name === "set" || (isAddressRule(directive) && level !== "if"))
      continue;
    if (!block && (editsResponse(directive) || (editsRequest(directive) && level !== "if"))) {
      const result = withHeaderDirective(edited, directive, scope.location.variables, scope.context);
      // A backend may trust a request header because the snippet overwrites it.
      if (result instanceof SnippetFault)
        (editsRequest(directive) ? scope.refuse : scope.warn)(result.message);
      else edited = result;
    } else if (!block && HARMLESS.test(name)) scope.warn(`has ${nameOf(directive)}, which is not served`);
    else scope.refuse(`has ${nameOf(directive)}, which Bulkhead cannot enforce`);
  }
  return edited;
}

function withAddressRules(route: Route, directives: readonly Directive[], { refuse }: Scope): Route {
  const lists = readAddressRules(directives.filter(isAddressRule));
  if (lists instanceof SnippetFault) refuse(lists.message);
  if (lists === "nobody") return { ...route, action: { kind: "respond", status: 403 } };
  if (lists instanceof SnippetFault || lists.length === 0) return route;
  const ipFilter = allOf([...(route.policy.ipFilter ? [route.policy.ipFilter] : []), ...lists]);
  return { ...route, policy: { ...route.policy, ipFilter } };
}

function run(
  route: Route,
  { name, args, block }: Directive,
  level: Level,
  scope: Scope,
): Branches | SnippetFault {
  if (name === "return" && !block) {
    const rest = returning(route, args, scope.location.variables);
    return rest instanceof SnippetFault ? rest : { branches: [], rest, isFinal: true };
  }
  if (name === "rewrite" && !block) {
    const branch = rewritten(route, args, level, scope.location);
    return branch instanceof SnippetFault ? branch : { branches: [branch], rest: route };
  }
  if (!block || level === "if" || (name !== "if" && (name !== "location" || level !== "server")))
    return new SnippetFault(`has ${name} where Bulkhead cannot serve it`);
  if (name === "location" && isOutranked(args, scope.location)) return { branches: [], rest: route };
  const condition = name === "if" ? readCondition(args) : readLocation(args);
  if (condition instanceof SnippetFault) return condition;
  // A location of the snippet's own has no backend.
  const start = name === "if" ? route : answering(route, NOT_FOUND);
  const inner = runDirectives(start, block, name === "if" ? "if" : "serverLocation", scope);
  const all = [...inner.branches, ...(inner.rest === route ? [] : [{ conditions: [], route: inner.rest }])];
  return {
    branches: all.map((one) => ({ ...one, conditions: [condition, ...one.conditions] })),
    rest: route,
  };
}

/** Of two prefixes, nginx takes the longer. */
function isOutranked(args: readonly string[], { path }: Location): boolean {
  const prefix = args.at(-1) ?? "";
  return (args.length === 1 || args[0] === "^~") && path !== prefix && path.startsWith(prefix);
}

/** Whether a rewrite leads to a path about which another branch decides, or may. */
export function leadsIntoBranch({ branches }: Branches): boolean {
  const tests = branches.flatMap(({ conditions, leadsTo }) =>
    leadsTo ? [] : conditions.map(({ test }) => test),
  );
  const meets = (path: string, { name, value, invert }: ValueMatch): boolean =>
    name === ":path" && RE2JS.matches(value, path) !== invert;
  return branches.some(({ leadsTo }) => leadsTo && tests.some((test) => meets(leadsTo, test)));
}

const ALWAYS: ValueMatch = {
  name: ":method",
  kind: "present",
  value: "",
  invert: false,
  ignoreCase: false,
  missingAsEmpty: false,
};

/** Routes of one path are ranked by how many tests they have, so an earlier branch gets more that always hold. */
export function asRoutes({ branches, rest }: Branches): Route[] {
  const most = Math.max(0, ...branches.map(({ conditions }) => conditions.length));
  const hidden = branches.flatMap(({ conditions, route: { action } }) =>
    action.kind === "respond" && action.status >= 400 ? conditions.flatMap(({ ofPath }) => ofPath ?? []) : [],
  );
  const guarded = (route: Route): Route =>
    hidden.length > 0 && route.action.kind === "forward"
      ? { ...route, policy: { ...route.policy, refusedPaths: [hidingEscapes(hidden)] } }
      : route;
  const routes = branches.map(({ conditions, route }, index): Route => {
    const padding = Array.from({ length: most - conditions.length + branches.length - index }, () => ALWAYS);
    const headers = [...padding, ...route.match.headers, ...conditions.map(({ test }) => test)];
    return { ...route, isAlias: true, match: { ...route.match, headers } };
  });
  return [...routes, rest].map(guarded);
}

/* `return` and `rewrite`. */
import { type Route, unavailable } from "../../../../model/index.ts";
import { literalStart } from "../../../hosts/paths.ts";
import { hasControlCharacter, regexFault } from "../../../text.ts";
import { answering, ORIGIN, redirecting } from "../answers.ts";
import type { Location } from "../family.ts";
import { rewriting } from "../rewriting.ts";
import { expandVariables, type Variables } from "../variables.ts";
import { type Condition, conditionOn } from "./conditions.ts";
import type { Branch, Level } from "./routes.ts";
import { SnippetFault } from "./syntax.ts";

const REDIRECTS = [301, 302, 303, 307, 308];
/** Envoy's own limit for a direct response. */
const LONGEST_BODY = 4096;

export function returning(route: Route, args: readonly string[], variables: Variables): Route | SnippetFault {
  const fault = new SnippetFault("has a return that Bulkhead cannot give");
  const [code = "", text, ...more] = /^(?:https?|\$scheme):/.test(args[0] ?? "") ? ["302", ...args] : args;
  if (!/^[2-5]\d\d$/.test(code) || more.length > 0) return fault;
  // 444 closes the connection, which no route can.
  const status = code === "444" ? 403 : Number(code);
  if (text === undefined) return answering(route, { kind: "respond", status });
  const isRedirect = REDIRECTS.includes(status);
  const value = expandVariables(isRedirect && text.startsWith("/") ? ORIGIN + text : text, variables);
  if (typeof value === "string" || Buffer.byteLength(text) > LONGEST_BODY / 2) return fault;
  const body = value.map((part) => ("text" in part ? part.text : "")).join("");
  if (Buffer.byteLength(body) > LONGEST_BODY) return fault;
  if (isRedirect) return hasControlCharacter(body) ? fault : redirecting(route, status, value);
  return value.every((part) => "text" in part) ? answering(route, { kind: "respond", status, body }) : fault;
}

const FLAGS = ["", "last", "break", "redirect", "permanent"];
const REWRITE_STATUS = new Map([
  ["permanent", 301],
  ["redirect", 302],
]);

export function rewritten(
  route: Route,
  args: readonly string[],
  level: Level,
  location: Location,
): Branch | SnippetFault {
  const [regex = "", target = "", flag = "", ...more] = args;
  const fault = new SnippetFault("has a rewrite that Bulkhead cannot make");
  const condition = conditionOn("$uri", regex, false);
  if (condition instanceof SnippetFault) return condition;
  const pattern = `.*?(?:${regex}).*`;
  if (more.length > 0 || !FLAGS.includes(flag) || !/^[!-~]{1,1024}$/.test(target) || regexFault(pattern))
    return fault;

  const status = REWRITE_STATUS.get(flag) ?? (/^(?:https?|\$scheme):/.test(target) ? 302 : undefined);
  if (!status && (flag !== "break" || level !== "location"))
    return reentering(route, condition, target, location);
  const result = rewriting(route, { pattern, target, status }, location);
  return typeof result === "string" ? fault : { conditions: [condition], route: result };
}

/** Envoy would append the request's query to the target's. */
const WITHOUT_QUERY: Condition = {
  test: {
    name: ":path",
    kind: "contains",
    value: "?",
    invert: true,
    ignoreCase: false,
    missingAsEmpty: false,
  },
};

/** nginx matches the new path against the host's paths again. Envoy cannot, so it must lead back to this one. */
function reentering(
  route: Route,
  condition: Condition,
  target: string,
  location: Location,
): Branch | SnippetFault {
  const [, path, query] = /^((?:\/\.?[-\w~][-\w.~]*)*\/?)(\?[-\w.=&]+)?$/.exec(target) ?? [];
  if (!path || route.policy.rewrite)
    return new SnippetFault(
      "has a rewrite that neither redirects, nor ends in break, nor leads to a fixed path",
    );
  const mayMatch = (other: string): boolean => path.toLowerCase().startsWith(literalStart(other));
  const staysHere =
    location.path === "/" && !location.server.paths.some((other) => other !== "/" && mayMatch(other));
  if (!staysHere) {
    const message =
      "answers 503 for the requests that a snippet rewrites to what may be another path of the host";
    location.findings.warn("RouteError/PathRewriteNotValid", message);
    return { conditions: [condition], route: { ...route, action: unavailable } };
  }
  return {
    conditions: query ? [condition, WITHOUT_QUERY] : [condition],
    route: { ...route, policy: { ...route.policy, rewrite: { path: target } } },
    leadsTo: path,
  };
}

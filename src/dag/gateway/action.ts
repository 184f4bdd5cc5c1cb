/* The action of a rule, for one of its matches on one listener. */
import type {
  Action,
  DirectResponse,
  Forward,
  PathMatch,
  Policy,
  Redirect,
  SingleAction,
  Upstream,
} from "../../model/index.ts";
import { NO_POLICY } from "../../model/index.ts";
import type { ActiveListener } from "./active-listeners.ts";
import type { FilterEffects, PathChange, RedirectFilter } from "./filters.ts";
import type { WithPolicies } from "./route-policies.ts";
import type { Rule, Target } from "./rule.ts";

interface Handling<Kind extends Action> {
  readonly action: Kind;
  readonly policy: Policy;
}

/** With the parts of a weighted action. */
interface RuleHandling extends Handling<Action>, WithPolicies {
  readonly parts?: readonly (Handling<SingleAction> & WithPolicies & { readonly weight: number })[];
}

/** `errorResponse` answers the share of the requests that has no usable backend. */
export function actionOf(
  rule: Rule,
  path: PathMatch,
  listener: ActiveListener,
  errorResponse: DirectResponse,
): RuleHandling {
  const { targets, routePolicies, sessionPersistence } = rule;
  const refuse = { action: errorResponse, policy: NO_POLICY };
  const serve = (effects: FilterEffects, some: readonly Target[]): Handling<SingleAction> => {
    const { redirect: filter, policy } = effects;
    const response = policy.headers?.response;
    const ofRedirect = { headers: response && { response }, externalAuth: policy.externalAuth };
    if (filter) return { action: redirect(filter, path, listener), policy: ofRedirect };
    return some.every(({ upstream }) => upstream) ? forward(rule, effects, some, path, listener) : refuse;
  };
  const [first] = targets;
  if (!first) return { ...refuse, routePolicies };
  if (targets.every(({ effects, upstream }) => effects === first.effects && (upstream || effects.redirect)))
    return { ...serve(first.effects, targets), routePolicies: first.effects.routePolicies };
  const parts = targets.map((target) => ({
    weight: target.weight,
    routePolicies: target.effects.routePolicies,
    ...serve(target.effects, [target]),
  }));
  // A session is the whole rule's, since it keeps a client on one of the parts.
  const policy = sessionPersistence ? { sessionPersistence } : NO_POLICY;
  return { action: { kind: "weighted", actions: parts }, policy, routePolicies, parts };
}

/** A Gateway presents its client certificate to every backend that it connects to over TLS. */
export function withClientCertificate(upstream: Upstream, { clientKeyPair }: ActiveListener): Upstream {
  return upstream.tls && clientKeyPair ? { ...upstream, tls: { ...upstream.tls, clientKeyPair } } : upstream;
}

function forward(
  { timing, allowsWebsockets, sessionPersistence }: Rule,
  { policy, rewrite }: FilterEffects,
  targets: readonly Target[],
  path: PathMatch,
  listener: ActiveListener,
): Handling<Forward> {
  const backends = targets.flatMap(({ upstream, weight, headers }) =>
    upstream
      ? [{ upstream: withClientCertificate(upstream, listener), weight, ...(headers && { headers }) }]
      : [],
  );
  return {
    action: { kind: "forward", backends, weights: "given" },
    policy: {
      websockets: allowsWebsockets ? "byDefault" : undefined,
      rewrite: rewrite && { path: rewrite.path, newPrefix: newPrefixOf(rewrite, path) },
      ...(sessionPersistence && { sessionPersistence }),
      ...timing,
      ...policy,
      mirrors: policy.mirrors?.map((mirror) => ({
        ...mirror,
        upstream: withClientCertificate(mirror.upstream, listener),
      })),
    },
  };
}

function newPrefixOf(change: PathChange | undefined, matched: PathMatch): string | undefined {
  if (change?.prefix === undefined) return undefined;
  // A match on "/" consumes the slash, so the replacement must put it back. Other prefixes do not.
  return matched.kind === "segments" ? change.prefix || "/" : `${change.prefix}/`;
}

function redirect(filter: RedirectFilter, matched: PathMatch, listener: ActiveListener): Redirect {
  const { status, scheme, host, path } = filter;
  return {
    kind: "redirect",
    status,
    scheme,
    host,
    ...portOf(filter, listener),
    path,
    newPrefix: newPrefixOf(filter, matched),
  };
}

/** The scheme's default port is left out of Location. The port in the request's Host never counts. */
function portOf(
  { scheme, host, port: asked }: RedirectFilter,
  listener: ActiveListener,
): Pick<Redirect, "port" | "defaultPort"> {
  const defaultPort = (scheme ? scheme === "https" : listener.terminates) ? 443 : 80;
  const port = asked ?? (scheme ? defaultPort : listener.port);
  if (port !== defaultPort) return { port };
  return host === undefined ? { port: undefined, defaultPort } : { port: undefined };
}

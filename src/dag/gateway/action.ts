/* What a rule does with one of its matches, on one listener. */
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
import type { Effects, PathChange, Redirection } from "./filters.ts";
import type { Rule, Target } from "./rule.ts";

interface Handling<Kind extends Action> {
  readonly action: Kind;
  readonly policy: Policy;
}

/** `errorResponse` answers the share of the requests that has no usable backend. */
export function actionOf(
  rule: Rule,
  path: PathMatch,
  listener: ActiveListener,
  errorResponse: DirectResponse,
): Handling<Action> {
  const { targets } = rule;
  const refuse = { action: errorResponse, policy: NO_POLICY };
  const serve = (effects: Effects, some: readonly Target[]): Handling<SingleAction> => {
    const { redirect: redirection, policy } = effects;
    const response = policy.headers?.response;
    if (redirection)
      return { action: redirect(redirection, path, listener), policy: { headers: response && { response } } };
    return some.every(({ upstream }) => upstream) ? forward(rule, effects, some, path, listener) : refuse;
  };
  const [first] = targets;
  if (!first) return refuse;
  if (targets.every(({ effects, upstream }) => effects === first.effects && (upstream || effects.redirect)))
    return serve(first.effects, targets);
  const actions = targets.map((target) => ({ weight: target.weight, ...serve(target.effects, [target]) }));
  return { action: { kind: "weighted", actions }, policy: NO_POLICY };
}

/** A Gateway shows its own certificate to every backend that it speaks TLS to. */
export function asGateway(upstream: Upstream, { clientKeyPair }: ActiveListener): Upstream {
  return upstream.tls && clientKeyPair ? { ...upstream, tls: { ...upstream.tls, clientKeyPair } } : upstream;
}

function forward(
  { timing }: Rule,
  { policy, rewrite }: Effects,
  targets: readonly Target[],
  path: PathMatch,
  listener: ActiveListener,
): Handling<Forward> {
  const backends = targets.flatMap(({ upstream, weight }) =>
    upstream ? [{ upstream: asGateway(upstream, listener), weight }] : [],
  );
  return {
    action: { kind: "forward", backends, weights: "given" },
    policy: {
      websockets: backends.every(({ upstream }) => !upstream.http2) || undefined,
      rewrite: rewrite && { path: rewrite.path, newPrefix: newPrefixOf(rewrite, path) },
      ...timing,
      ...policy,
      mirrors: policy.mirrors?.map((mirror) => ({
        ...mirror,
        upstream: asGateway(mirror.upstream, listener),
      })),
    },
  };
}

function newPrefixOf(change: PathChange | undefined, matched: PathMatch): string | undefined {
  if (change?.prefix === undefined) return undefined;
  // The prefix "/" takes the slash with it, and no other does.
  return matched.kind === "segments" ? change.prefix || "/" : `${change.prefix}/`;
}

function redirect(redirection: Redirection, matched: PathMatch, section: ActiveListener): Redirect {
  const { status, scheme, host, path } = redirection;
  return {
    kind: "redirect",
    status,
    scheme,
    host,
    port: portOf(redirection, section),
    path,
    newPrefix: newPrefixOf(redirection, matched),
  };
}

/** Nothing for the scheme's usual port, unless Envoy would then keep another one from the request's Host. */
function portOf({ scheme, host, port: asked }: Redirection, section: ActiveListener): number | undefined {
  const usualPort = (name: string): number => (name === "https" ? 443 : 80);
  const ownScheme = section.terminates ? "https" : "http";
  const port = asked ?? (scheme ? usualPort(scheme) : section.port);
  const hostKeepsPort = host === undefined && section.port !== usualPort(ownScheme);
  return port === usualPort(scheme ?? ownScheme) && !hostKeepsPort ? undefined : port;
}

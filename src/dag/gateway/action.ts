/* What a rule does with one of its matches, on one listener. */
import type {
  Action,
  DirectResponse,
  Forward,
  PathMatch,
  Redirect,
  SingleAction,
  Upstream,
} from "../../model/index.ts";
import type { ActiveListener } from "./active-listeners.ts";
import type { Effects, PathChange, Redirection } from "./filters.ts";
import type { Rule, Target } from "./rule.ts";

/** `refusal` is for the requests that it cannot serve. */
export function actionOf(
  rule: Rule,
  path: PathMatch,
  section: ActiveListener,
  refusal: DirectResponse,
): Action {
  const { targets } = rule;
  const serve = (effects: Effects, some: readonly Target[]): SingleAction => {
    if (effects.redirect) return redirect(effects.redirect, effects, path, section);
    return some.every(({ upstream }) => upstream) ? forward(rule, effects, some, path, section) : refusal;
  };
  const [first] = targets;
  if (!first) return refusal;
  if (targets.every(({ effects, upstream }) => effects === first.effects && (upstream || effects.redirect)))
    return serve(first.effects, targets);
  return {
    kind: "draw",
    actions: targets.map((target) => ({ weight: target.weight, action: serve(target.effects, [target]) })),
  };
}

/** A Gateway shows its own certificate to every backend that it speaks TLS to. */
export function asGateway(upstream: Upstream, { clientKeyPair }: ActiveListener): Upstream {
  return upstream.tls && clientKeyPair ? { ...upstream, tls: { ...upstream.tls, clientKeyPair } } : upstream;
}

function forward(
  { timing }: Rule,
  { headers, rewrite, mirrors, cors }: Effects,
  targets: readonly Target[],
  path: PathMatch,
  section: ActiveListener,
): Forward {
  const backends = targets.flatMap(({ upstream, weight }) =>
    upstream ? [{ upstream: asGateway(upstream, section), weight, headers: {} }] : [],
  );
  return {
    kind: "forward",
    backends,
    weights: "given",
    headers,
    ...timing,
    websockets: backends.every(({ upstream }) => !upstream.http2),
    path: rewrite?.path,
    newPrefix: newPrefixOf(rewrite, path),
    mirrors: mirrors?.map((mirror) => ({ ...mirror, upstream: asGateway(mirror.upstream, section) })),
    cors,
  };
}

function newPrefixOf(change: PathChange | undefined, matched: PathMatch): string | undefined {
  if (change?.prefix === undefined) return undefined;
  // The prefix "/" takes the slash with it, and no other does.
  return matched.kind === "segments" ? change.prefix || "/" : `${change.prefix}/`;
}

function redirect(
  redirection: Redirection,
  { headers }: Effects,
  matched: PathMatch,
  section: ActiveListener,
): Redirect {
  const { status, scheme, host, path } = redirection;
  return {
    kind: "redirect",
    status,
    scheme,
    host,
    port: portOf(redirection, section),
    path,
    newPrefix: newPrefixOf(redirection, matched),
    responseHeaders: headers.response,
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

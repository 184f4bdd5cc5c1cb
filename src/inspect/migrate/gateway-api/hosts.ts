/* One host of the model, as the rules of each of its Ingresses on each of its listeners. */
import { SELF_SIGNED } from "../../../dag/refs/secrets.ts";
import {
  ANY_HOST,
  compareMatches,
  describeObject,
  type Host,
  isWildcard,
  type Match,
  NOT_FOUND,
  namespaceOfId,
  type ObjectId,
  type Route,
  redirectsToHttps,
  type Scheme,
  type Termination,
} from "../../../model/index.ts";
import type { Original } from "../converted.ts";
import { Losses, setFields } from "./losses.ts";
import { withHeaderTest, withOneLabel, writeMatch } from "./matches.ts";
import { gainedPaths, overtakings, type Ranked, withGatewayPaths, withoutPins } from "./ranking.ts";
import { CLOSED, type Handling, redirectToHttps, writeHandling } from "./rules.ts";

export interface Rule extends Handling {
  readonly match: object;
  readonly source: Route;
  readonly original: Original;
}

/** A host on one scheme. */
export interface Site {
  readonly host: string;
  readonly scheme: Scheme;
  /** A Secret's `namespace/name`. */
  readonly certificate: string | undefined;
  readonly rules: readonly Rule[];
}

type Originals = ReadonlyMap<ObjectId, Original>;

export function sitesOf(host: Host, originals: Originals, usualTls: Termination): Site[] {
  const own = host.members.flatMap(({ object }) => originals.get(object) ?? []);
  const failAll = (message: string): void => {
    for (const original of own) original.fail([], `on ${host.name}, ${message}`);
  };
  if (host.l4) failAll("TLS passthrough cannot be carried over, so there is no HTTPS; write a TLSRoute");
  if (host.members.some(({ object }) => object.startsWith("HTTPProxy/")))
    failAll("an HTTPProxy's routes are not carried over, and a Gateway cannot share the host with it");
  const certificate = host.l4 ? undefined : certificateOf(host, own, usualTls, failAll);
  const schemes = certificate ? (["http", "https"] as const) : (["http"] as const);
  return schemes.map((scheme) => ({
    host: host.name,
    scheme,
    certificate: scheme === "https" ? certificate : undefined,
    rules: rulesOf(host, scheme, originals),
  }));
}

/** Returns undefined if the host gets no HTTPS listener. */
function certificateOf(
  host: Host,
  own: readonly Original[],
  usual: Termination,
  fail: (message: string) => void,
): string | undefined {
  const termination = host.https ? host.https.termination : host.fallback?.termination;
  const { keyPairs: [certificate] = [], clientValidation, ...settings } = termination ?? { keyPairs: [] };
  if (clientValidation) {
    fail(
      "the check of client certificates cannot be carried over, so there is no HTTPS; write a Gateway with tls.frontend",
    );
    return undefined;
  }
  if (setFields(settings).some((field) => Reflect.get(settings, field) !== Reflect.get(usual, field)))
    fail("the TLS versions and ciphers cannot be carried over");
  if (certificate && certificate !== SELF_SIGNED) return certificate;
  const needsHttps = host.routes.some(
    (route) =>
      redirectsToHttps(route, host) &&
      !route.httpsRedirect?.trustsProxy &&
      (route.forceSslRedirect || !termination),
  );
  if (own.length > 0 && (needsHttps || (host.https && !termination)))
    fail("there is no certificate to carry over, so there is no HTTPS; name a Secret that has one");
  return undefined;
}

function rulesOf(host: Host, scheme: Scheme, originals: Originals): Rule[] {
  const routes = host.routes
    .filter((route) => route.verdict !== "dropped" && (route.scheme ?? scheme) === scheme)
    .flatMap(withoutPins);
  const ranked = withGatewayPaths(routes);
  reportOtherRanks(routes, ranked, originals);
  return ranked.flatMap(({ route, match }, index) => {
    const original = originals.get(route.member.object);
    if (!original) return [];
    const losses = new Losses(original, route.at);
    const place = { namespace: namespaceOfId(route.member.object), scheme, ofHost: host.policy, routes };
    const rule = (chosen: Match, handling: Handling): Rule => {
      const narrowed =
        isWildcard(host.name) && host.name !== ANY_HOST && !host.spansLabels
          ? withOneLabel(chosen, host.name)
          : chosen;
      return { match: writeMatch(narrowed).spec, ...handling, source: route, original };
    };
    // A Gateway answers 404 by itself.
    const isNeedless = route.action === NOT_FOUND && index === ranked.length - 1;
    const serving = (chosen: Match): Rule[] =>
      isNeedless ? [] : [rule(chosen, writeHandling(route, place, losses))];
    if (writeMatch(match).isWidened) {
      const mayBeLeftOut = isNoStricterThanNext(route, ranked[index + 1], match);
      losses.add("a condition that an HTTPRoute cannot match", !mayBeLeftOut);
      return mayBeLeftOut ? [] : rule(match, CLOSED);
    }
    if (scheme === "https" || !redirectsToHttps(route, host)) return serving(match);
    const isBehindProxy = route.httpsRedirect?.trustsProxy && route.permitInsecure;
    return [
      ...(isBehindProxy ? serving(withHeaderTest(match, "x-forwarded-proto", "exact", "https")) : []),
      rule(match, redirectToHttps(route)),
    ];
  });
}

/** Whether its requests may go to the next route of the same path, with no access control lost. */
function isNoStricterThanNext(
  { action, requirements }: Route,
  next: Ranked | undefined,
  { path }: Match,
): boolean {
  const onlyPath = (one: Match["path"]): Match => ({ path: one, headers: [], query: [] });
  if (!next || action.kind !== "forward" || compareMatches(onlyPath(path), onlyPath(next.match.path)) !== 0)
    return false;
  return requirements.every(({ key }) => next.route.requirements.some((other) => other.key === key));
}

function reportOtherRanks(routes: readonly Route[], ranked: readonly Ranked[], originals: Originals): void {
  const fail = ({ member, at }: Route, message: string): void =>
    originals.get(member.object)?.fail(at, message);
  for (const { loser, winner, path } of overtakings(ranked))
    fail(
      loser,
      `loses requests such as ${path} to ${describeObject(winner.member.object)}, because Gateway API ranks paths differently`,
    );
  for (const { route, path } of gainedPaths(routes))
    fail(route, `matches ${path} too, because a PathPrefix ignores its final /`);
}

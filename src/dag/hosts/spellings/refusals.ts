/* The paths that one route must refuse, because its backend may read them as a stricter route's. */
import type { PathMatch, PathRewrite, RefusedPath, RegexRewrite, Route } from "../../../model/index.ts";
import { literalPrefix, stemOf } from "../paths.ts";
import { copiesGroups, leadingText, requestsReaching } from "./regex-rewrites.ts";
import {
  ANY_PARAMETER,
  canonicalPath,
  ESCAPED_SLASH,
  PARAMETER_BEFORE_THE_END,
  PLAIN_PATH,
  type Start,
  simplified,
  spellingsOf,
  withLastParameter,
} from "./regexes.ts";
import { type Protection, type Strictness, strictnessOf } from "./strictness.ts";
import { type Forwarding, forwardingsOf, keyOf, type Target, type Targets } from "./targets.ts";

/** The route that would forward the request. */
export interface OpenRoute {
  readonly route: Route;
  readonly protection: Protection;
  readonly mergesSlashes: boolean;
}

/** A prefix of the request's path, and what the backend gets in its place. */
interface Replacement {
  readonly from: string;
  readonly to: string;
}

const UNCHANGED: Replacement = { from: "/", to: "/" };
const PLAIN: PathMatch = { kind: "regex", value: PLAIN_PATH };

/** One way in which an open route passes paths on, with the keys under which it may meet targets. */
export interface Opening {
  readonly forwarding: Forwarding;
  readonly replacement: Replacement;
  readonly ownKey: string;
  readonly key: string;
  readonly backendKey: string;
  /** Set for the paths that this regex rewrites. */
  readonly regex?: RegexRewrite;
}

export function openingsOf(route: Route): Opening[] {
  const path = simplified(route.match.path);
  if (path.kind === "exact") return [];
  const ownKey = keyOf(route, path);
  // Under the prefix `/a/.`, a request for `/a/.%2Fx` is one for `/a/x`.
  const key = ownKey.replace(/\/\.$/, "/");
  return forwardingsOf(route)
    .filter(({ rewrite }) => passesPathOn(rewrite))
    .flatMap((forwarding) => {
      const replacement = replacementOf(path, forwarding);
      const backendKey = replacement === UNCHANGED ? key : canonicalPath(replacement.to);
      const opening = { forwarding, replacement, ownKey, key, backendKey };
      // The paths that a regex does not match are passed on as they are.
      const regex = forwarding.rewrite?.regex;
      return regex && copiesGroups(regex)
        ? [opening, { ...opening, regex, backendKey: canonicalPath(leadingText(regex)) }]
        : opening;
    });
}

/** The targets of one namespace that an opening must be compared with. */
export interface Comparison {
  readonly opening: Opening;
  readonly requested: readonly Target[];
  readonly atBackends: readonly Target[];
}

export function comparisonOf(opening: Opening, targets: Targets): Comparison {
  const { key, forwarding, backendKey } = opening;
  return {
    opening,
    requested: opening.regex ? [] : targets.asRequested(key),
    atBackends: targets.atBackends(forwarding, backendKey),
  };
}

/** Yields once for each target that it examines, so that the caller can bound the work as well as the result. */
export function* refusalsFor(open: OpenRoute, comparison: Comparison): Generator<readonly RefusedPath[]> {
  const { forwarding, replacement, ownKey, key, backendKey, regex } = comparison.opening;
  if (regex) {
    for (const target of comparison.atBackends) yield* asRewrittenByRegex(open, target, backendKey, regex);
    return;
  }
  const isRewritten = replacement !== UNCHANGED;
  const requested = startOf(replacement, isRewritten ? key : "/", open);
  for (const target of comparison.requested) {
    const start = target.key.startsWith(key) ? requested : startOf(UNCHANGED, "/", open);
    yield asRequested(open, target, ownKey, start, forwarding);
  }
  const atBackend = startOf(replacement, isRewritten ? backendKey : "/", open);
  for (const target of comparison.atBackends)
    yield isRewritten || target.isRewritten
      ? asForwarded(open, target, backendKey, atBackend, requested)
      : [];
}

/** False if the backend gets the same path for every request. */
export function passesPathOn(rewrite: PathRewrite | undefined): boolean {
  return rewrite?.path === undefined && !rewrite?.newPrefix?.includes("?");
}

function replacementOf({ kind, value }: PathMatch, { rewrite }: Forwarding): Replacement {
  const to = rewrite?.newPrefix;
  if (to === undefined) return UNCHANGED;
  return kind === "segments" ? { from: `${value}/`, to: `${stemOf(to)}/` } : { from: value, to };
}

/** `skipped` is the part of a target that the replacement stands for. */
function startOf({ from, to }: Replacement, skipped: string, { mergesSlashes }: OpenRoute): Start {
  return {
    prefix: from,
    skipped: skipped.length,
    isAfterSlash: skipped.endsWith("/") || to.endsWith("/"),
    mayBeHostName: to === "/" && (!mergesSlashes || !from.endsWith("/")),
  };
}

/** Other spellings of a stricter route's own match. Its first spelling belongs to whichever route ranks first. */
function asRequested(
  open: OpenRoute,
  target: Target,
  key: string,
  start: Start,
  { services }: Forwarding,
): RefusedPath[] {
  const strictness = strictnessOf(target.protection, open.protection);
  if (!strictness || !(key.startsWith(target.key) || target.key.startsWith(key))) return [];
  const { route, path } = target;
  const byRegex = strictness === "held" ? [] : hiddenFromRegex(open, target, strictness);
  if (isInside(key, target)) return byRegex;
  const refusal = refusalOf(open, target, strictness, start);
  // A route that exists on one scheme only cannot take its own paths on the other.
  const isAbsent =
    route.scheme && forwardingsOf(route).some((its) => its.services.some((one) => services.includes(one)));
  return [{ ...refusal, except: isAbsent ? refusal.except : [path, ...refusal.except] }, ...byRegex];
}

/** The paths that a rewrite, of either route, turns into what the stricter route sends to the same backend. */
function asForwarded(
  open: OpenRoute,
  target: Target,
  key: string,
  start: Start,
  requested: Start,
): RefusedPath[] {
  const strictness = strictnessOf(target.protection, open.protection);
  if (!strictness || strictness === "held" || !target.key.startsWith(key) || isInside(key, target)) return [];
  const refusal = refusalOf(open, target, strictness, start);
  const ownPath = simplified(target.route.match.path);
  const isUnderOpenRoute = canonicalPath(ownPath.value).startsWith(canonicalPath(requested.prefix));
  return isUnderOpenRoute && spellingsOf(ownPath, requested) === refusal.regexes[0] ? [] : [refusal];
}

/** The paths that the open route's regex turns into what the stricter route sends to the same backend. */
function* asRewrittenByRegex(
  open: OpenRoute,
  target: Target,
  key: string,
  regex: RegexRewrite,
): Generator<RefusedPath[]> {
  yield [];
  const strictness = strictnessOf(target.protection, open.protection);
  if (!strictness || strictness === "held" || !target.key.startsWith(key) || isInside(key, target)) return;
  const { headers } = target.route.match;
  const onlyOn = strictness === "httpsOnly" ? "http" : undefined;
  for (const regexes of requestsReaching(regex, target.path, target.key))
    yield [{ reason: "protected-path", regexes, except: [], headers, onlyOn }];
}

/** A route that was written inside a stricter one is open on purpose. */
function isInside(key: string, { path, key: outer }: Target): boolean {
  return path.kind !== "exact" && path.kind !== "regex" && key.startsWith(outer);
}

function refusalOf(
  open: OpenRoute,
  { route, path }: Target,
  strictness: Strictness,
  start: Start,
): RefusedPath {
  const regex = spellingsOf(path, start);
  const prefix: PathMatch = { kind: "prefix", value: literalPrefix({ ...route.match, path }) };
  // A regex outranks every prefix, so it was written to take its plain paths from under this one.
  const isOutranked =
    open.route.match.path.kind === "regex" && ["prefix", "segments"].includes(route.match.path.kind);
  return {
    reason: "protected-path",
    regexes: [regex ?? spellingsOf(prefix, start) ?? ".*"],
    except: [
      ...writtenPathOf(open.route),
      ...(regex && !isOutranked ? [] : [PLAIN]),
      ...(strictness === "held" ? besideHeld(route, path) : []),
    ],
    headers: route.match.headers,
    onlyOn: strictness === "httpsOnly" ? "http" : undefined,
  };
}

/** A route for `/app` was written to serve that very path. One for `/app/` may be meant only for what is below it. */
function writtenPathOf({ match }: Route): PathMatch[] {
  const { kind, value } = simplified(match.path);
  return kind === "regex" || /.\/$/.test(value) ? [] : [{ kind: "exact", value }];
}

/** A fault alone must not cost a working route its ordinary requests: `/app` beside `/app/`, or `/About` beside a lost include of `/a`. */
function besideHeld({ isWidened }: Route, { kind, value }: PathMatch): PathMatch[] {
  if (isWidened || kind === "regex") return [PLAIN];
  return [{ kind: "exact", value: value.endsWith("/") ? stemOf(value) : `${value}/` }];
}

/** An open regex can match a part of the path that the backend drops, as `/.*\.css` matches `/admin/users;.css`. */
function hiddenFromRegex(open: OpenRoute, { key }: Target, strictness: Strictness): RefusedPath[] {
  const { kind, value } = simplified(open.route.match.path);
  if (kind !== "regex") return [];
  // Only the target's beginning counts, so that similar regexes lead to the same refusals.
  const under = spellingsOf({ kind: "prefix", value: key }, startOf(UNCHANGED, "/", open)) ?? ".*";
  const also = (regex: string, ...except: PathMatch[]): RefusedPath => ({
    reason: "protected-path",
    regexes: [regex, under],
    except,
    headers: [],
    onlyOn: strictness === "httpsOnly" ? "http" : undefined,
  });
  return [
    also(PARAMETER_BEFORE_THE_END),
    also(ANY_PARAMETER, { kind: "regex", value: withLastParameter(value) }),
    ...(/\[\^[^\]]*\//.test(value) ? [also(ESCAPED_SLASH)] : []),
  ];
}

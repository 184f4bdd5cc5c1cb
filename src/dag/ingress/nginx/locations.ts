/* The hosts and paths of an Ingress, as ingress-nginx matches them. */
import type { Ingress } from "../../../api/index.ts";
import { ANY_HOST, everyRequest, type FieldPath, type PathMatch, type Route } from "../../../model/index.ts";
import { literalStart } from "../../hosts/paths.ts";
import { hasControlCharacter, regexFault } from "../../text.ts";
import { asSent } from "../paths.ts";
import type { Location } from "./family.ts";

const ACME_CHALLENGE = "/.well-known/acme-challenge/";

/** Only a default backend with no rules is the catch-all. */
export function hostsOf({ rules, defaultPath }: Ingress): string[] {
  if (rules.length === 0) return defaultPath ? [ANY_HOST] : [];
  return [...new Set(rules.map(({ host = ANY_HOST }) => host))];
}

/** As cert-manager's solvers are. */
export function isSolver({ rules, defaultPath }: Ingress): boolean {
  const paths = rules.flatMap((rule) => rule.paths);
  return !defaultPath && paths.length > 0 && paths.every(({ path }) => path.startsWith(ACME_CHALLENGE));
}

export type WrittenLocation = Pick<Location, "host" | "path" | "pathType" | "backend" | "isHostRoot"> & {
  readonly at: FieldPath;
};

/** `hasRootOf` says on which hosts the Ingress has the hidden `/`. */
export function* locationsOf(
  ingress: Ingress,
  hasRootOf: (host: string) => boolean,
): Generator<WrittenLocation> {
  const { rules, defaultPath } = ingress;
  const withRoot = new Set<string>();
  for (const [index, { host = ANY_HOST, paths }] of rules.entries()) {
    for (const [place, path] of paths.entries()) {
      if (path.path === "/" && path.pathType !== "Exact") withRoot.add(host);
      yield { host, at: ["spec", "rules", index, "http", "paths", place], isHostRoot: false, ...path };
    }
  }
  const at = ["spec", defaultPath ? "defaultBackend" : "rules"];
  const root = { at, path: "/", pathType: "Prefix", backend: defaultPath?.backend, isHostRoot: true };
  for (const host of hostsOf(ingress)) {
    const hasRoot = host === ANY_HOST ? rules.length === 0 : hasRootOf(host);
    if (hasRoot && !withRoot.has(host)) yield { host, ...root };
  }
}

/** An ACME challenge keeps its plain match, by which the rest of the code knows it. */
export function isRegex({
  path,
  server,
  isHostRoot,
}: Pick<Location, "path" | "server" | "isHostRoot">): boolean {
  return (
    server.isRegex && !isHostRoot && path !== "/" && !/^\/\.well-known\/acme-challenge\/[-\w]+$/.test(path)
  );
}

/** nginx ignores case, and anchors a regex only at its start. */
export function wholePathRegex(path: string): string {
  return `(?i)(?:${path}).*`;
}

function regexMatch(path: string): PathMatch {
  return { kind: "regex", value: wholePathRegex(path), written: path };
}

/** Returns undefined if the path cannot be matched. */
export function readMatch(location: Location): PathMatch | undefined {
  const { path, pathType, findings } = location;
  const fault = hasControlCharacter(path)
    ? "contains a control character"
    : isRegex(location) && (regexFault(path) ?? regexFault(wholePathRegex(path)));
  if (fault) return findings.at("path").error("RouteError/PathMatchConditionsNotValid", fault);
  if (isRegex(location)) return regexMatch(path);
  // nginx compares the decoded path, in which these two can only have been escapes.
  const value = asSent(path).replace(/[?#]/g, encodeURIComponent);
  if (pathType === "Exact" && !location.server.isRegex) return { kind: "exact", value };
  return { kind: value.endsWith("/") ? "prefix" : "segments", value };
}

/** What a path holds while it cannot be matched: all that begins as it does. */
export function widenedMatch({ path }: Pick<Location, "path">): PathMatch {
  const start = literalStart(path);
  return start.length > 1 ? regexMatch(start) : everyRequest.path;
}

/** On a regex host, nginx also has a plain prefix with a final slash, which is longer and so is tried sooner. */
export function withFinalSlash(route: Route, location: Location): Route[] {
  const { path, pathType } = location;
  if (route.match.path.written !== path || pathType === "Exact" || !/^[-\w./]*\w$/.test(path)) return [];
  return [{ ...route, isAlias: true, match: { ...route.match, path: regexMatch(`${path}/`) } }];
}

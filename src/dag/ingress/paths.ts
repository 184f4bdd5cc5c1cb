/* The hosts and paths that an Ingress's rules name. */
import type { Ingress, IngressPath } from "../../api/index.ts";
import { ANY_HOST, everyRequest, type FieldPath, type PathMatch, quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { hasControlCharacter, regexFault } from "../text.ts";

export type WrittenPath = readonly [host: string, at: FieldPath, IngressPath];

export function* pathsOf({ defaultPath, rules }: Ingress): Generator<WrittenPath> {
  if (defaultPath) yield [ANY_HOST, ["spec", "defaultBackend"], defaultPath];
  for (const [index, { host = ANY_HOST, paths }] of rules.entries()) {
    for (const [place, path] of paths.entries())
      yield [host, ["spec", "rules", index, "http", "paths", place], path];
  }
}

/** A rule with no paths gives its host to the default backend. */
export function ruleHostsOf({ defaultPath, rules }: Ingress): string[] {
  return rules.flatMap(({ host, paths }) => (host && (paths.length > 0 || defaultPath) ? host : []));
}

/** The prefixes `/foo` and `/foo/` match the same requests, and the API gives them to the longer. */
export function longerPrefixesLast(paths: readonly WrittenPath[]): WrittenPath[] {
  const rank = ([, , { path, pathType }]: WrittenPath): number =>
    Number(pathType === "Prefix" && path.length > 1 && path.endsWith("/"));
  return paths.toSorted((a, b) => rank(a) - rank(b));
}

/** `/app/*` is how cloud load balancers write a prefix. As a regex it would match only `/app` and slashes. */
function isGlob(path: string): boolean {
  return /^[-\w./~]*\/\*$/.test(path);
}

export function isRegex({ path, pathType }: Omit<IngressPath, "backend">): boolean {
  return pathType !== "Exact" && pathType !== "Prefix" && /[\^+*[\]%]/.test(path) && !isGlob(path);
}

/** The API allows spaces and any letter in a path, and a request carries them percent-encoded. */
export function asSent(path: string): string {
  return path.replace(/[ \u0080-\ud7ff\ue000-\u{10ffff}]/gu, encodeURIComponent);
}

export function readMatch({ path, pathType }: IngressPath, findings: Findings): PathMatch | undefined {
  const refuse = (fault: string): undefined =>
    findings.error("RouteError/PathMatchConditionsNotValid", fault);
  if (hasControlCharacter(path)) return refuse("contains a control character");
  if (pathType === "Exact") return { kind: "exact", value: asSent(path) };
  if (pathType === "Prefix" || isGlob(path)) {
    const value = (pathType === "Prefix" ? path : path.slice(0, -1)).replace(/(?<!\/)\/+$/, "");
    if (/[?#]/.test(value)) return refuse(`${quote(path)} contains ? or #, which no path does`);
    return value === "" ? everyRequest.path : { kind: "segments", value: asSent(value) };
  }
  if (!isRegex({ path, pathType })) return { kind: "prefix", value: asSent(path) };
  const fault = regexFault(path);
  return fault ? refuse(fault) : { kind: "regex", value: path };
}

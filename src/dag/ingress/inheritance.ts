/*
 * Envoy gives all of a name's requests to one virtual host. So a name that has a host only for its certificate, its
 * default backend or an ACME challenge gets a copy of the wildcard or hostless rules that would otherwise serve it.
 */
import { ANY_HOST, broaderNames, isDefaultBackend, isWildcard } from "../../model/index.ts";
import { asChallenge, isChallenge } from "../hosts/acme.ts";
import type { IngressOnHost } from "../hosts/ingresses.ts";
import { namespaceOf } from "../hosts/members.ts";
import { copiesOf, sumOf } from "../hosts/size.ts";
import { sizeOfPolicies } from "../policy/route-policies.ts";

export interface Wildcards {
  /** The Ingresses on a wildcard that may use the name. */
  ingressesOn(wildcard: string): readonly IngressOnHost[];
  /** An HTTPProxy or the bound Gateway has the wildcard. */
  isTaken(wildcard: string): boolean;
}

/** Whether the Ingress wrote a path for the host, other than an ACME challenge. */
function hasPaths({ routes }: IngressOnHost): boolean {
  return routes.some((route) => !route.isAlias && !isChallenge(route));
}

/** A wildcard with no paths of its own stands in for the catch-all, which has names of any depth. */
export function spansLabels(name: string, ingresses: readonly IngressOnHost[]): boolean {
  return name === ANY_HOST || (isWildcard(name) && !ingresses.some(hasPaths));
}

export function withInherited(
  name: string,
  own: readonly IngressOnHost[],
  wildcards: Wildcards,
): readonly IngressOnHost[] {
  if (own.length === 0 || own.some(hasPaths)) return own;
  const broader = nearestIngresses(name, wildcards);
  // Only a namespace that has some of those rules can ask for the copy, and it counts against that Ingress's size.
  const namespaces = new Set(broader.map(({ member }) => namespaceOf(member)));
  const size =
    sumOf(
      broader,
      (ingress) => ingress.size + ingress.routes.length * sizeOfPolicies(ingress.routePolicies),
    ) * copiesOf(name);
  const mayInherit = ({
    member,
    isOnlyForAcme,
    isTlsUsedElsewhere,
    maxInheritedSize,
  }: IngressOnHost): boolean =>
    !isOnlyForAcme && !isTlsUsedElsewhere && namespaces.has(namespaceOf(member)) && size <= maxInheritedSize;
  if (!own.some(mayInherit)) return own;

  const merged = new Map(own.map((ingress) => [ingress.member.object, withExactChallenges(ingress)]));
  const hasDefaultBackend = own.some(({ routes }) => routes.some(isDefaultBackend));
  for (const ingress of broader) {
    const routes = ingress.routes
      .filter((route) => !(hasDefaultBackend && isDefaultBackend(route)))
      .map((route) => ({ ...route, isAlias: true }));
    const present = merged.get(ingress.member.object) ?? {
      ...ingress,
      tls: undefined,
      withoutTls: undefined,
      routes: [],
    };
    merged.set(ingress.member.object, { ...present, routes: [...present.routes, ...routes] });
  }
  return [...merged.values()];
}

/** Those that Envoy would give the name to. A wildcard matches one label, and answers 404 for a deeper name. */
function nearestIngresses(name: string, wildcards: Wildcards): readonly IngressOnHost[] {
  for (const [depth, wildcard] of broaderNames(name).entries()) {
    if (wildcards.isTaken(wildcard)) break;
    const ingresses = wildcards.ingressesOn(wildcard);
    if (!ingresses.some(({ routes }) => routes.length > 0)) continue;
    return spansLabels(wildcard, ingresses) || (depth === 0 && !isWildcard(name)) ? ingresses : [];
  }
  return [];
}

/** An exact path ranks before any inherited regex. */
function withExactChallenges(ingress: IngressOnHost): IngressOnHost {
  const namespaces = [namespaceOf(ingress.member)];
  return { ...ingress, routes: ingress.routes.map((route) => asChallenge(route, namespaces) ?? route) };
}

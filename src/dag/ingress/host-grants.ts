/* What an Ingress keeps of the hosts that its namespace may not use. */
import { endsStep, type Steps } from "../../incremental/index.ts";
import { ANY_HOST, error, type Problem, warning } from "../../model/index.ts";
import type { Context } from "../context.ts";
import { isChallenge } from "../hosts/acme.ts";
import type { IngressOnHost } from "../hosts/ingresses.ts";
import type { CompiledIngress } from "./compile.ts";

export interface GrantedIngress extends CompiledIngress {
  /** By the host's name: why the Ingress may not use it. */
  readonly notGranted: ReadonlyMap<string, Problem> | undefined;
}

/** Only its ACME challenges stay on such a host, and only the host's root can admit those. */
export function* withinGrants(
  ingress: CompiledIngress,
  { read, ownership, namespace }: Context,
): Steps<GrantedIngress> {
  const byHost = new Map<string, IngressOnHost>();
  const refusals: [name: string, onHost: IngressOnHost, message: string][] = [];
  for (const [name, onHost] of ingress.byHost) {
    if (endsStep(byHost.size + refusals.length)) yield;
    const refusal = ownership.refusal(read, namespace, name);
    if (refusal) refusals.push([name, onHost, refusal]);
    else byHost.set(name, onHost);
  }
  if (refusals.length === 0) return { notGranted: undefined, ...ingress };

  const report = byHost.size > 0 ? warning : error;
  const notGranted = new Map<string, Problem>();
  for (const [name, onHost, message] of refusals) {
    const { routes, tls } = onHost;
    const challenges = name === ANY_HOST ? [] : routes.filter(isChallenge);
    if (challenges.length > 0)
      byHost.set(name, { ...onHost, routes: challenges, tls: undefined, isOnlyForAcme: true });
    const lost =
      routes.findLast((route) => !challenges.includes(route) && !route.isAlias) ?? tls ?? routes[0];
    notGranted.set(name, report("VirtualHostError/HostNotGranted", lost?.at ?? ["spec"], message));
  }
  return { notGranted, ...ingress, byHost };
}

/** A host where the Ingress has only challenges, and the root admits them, has lost nothing. */
export function notGrantedProblems(
  { notGranted, byHost }: GrantedIngress,
  isPlacedOn: (name: string) => boolean,
): [host: string, Problem][] {
  return [...(notGranted ?? [])].filter(
    ([name, problem]) => !(isPlacedOn(name) && byHost.get(name)?.routes.some(({ at }) => at === problem.at)),
  );
}

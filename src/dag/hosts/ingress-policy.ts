/* The policy of an Ingress's route on a host. */
import { describeObject, type Route } from "../../model/index.ts";
import { allOf, fitsOnRoutes } from "../policy/ip-filter.ts";
import { Invalid, type PolicyLayer } from "../policy/layer.ts";
import type { HostPolicy } from "../policy/merge.ts";
import { faultIfTooLarge, sizeOfPolicies } from "../policy/route-policies.ts";
import type { IngressOnHost } from "./ingresses.ts";
import { namespaceOf } from "./members.ts";
import { TOO_LARGE } from "./size.ts";

/** An Ingress's IP filter adds to that of the HTTPProxy which owns the host, and never replaces it. */
export function layerOf({ policy }: Route, { routes }: IngressOnHost, { layers }: HostPolicy): PolicyLayer {
  const ofHost = layers.findLast(({ ipFilter }) => ipFilter !== undefined)?.ipFilter;
  if (!policy.ipFilter || !ofHost) return policy;
  if (ofHost instanceof Invalid) return { ...policy, ipFilter: ofHost };
  const both = allOf([ofHost, policy.ipFilter]);
  const tooLarge = `answers 503, because with the host's IP filter on each path the Ingress ${TOO_LARGE}`;
  return { ...policy, ipFilter: both && fitsOnRoutes(both, routes.length) ? both : new Invalid(tooLarge) };
}

/**
 * By namespace, why its routes on this host answer 503: one of its Ingresses has an access control for the whole host
 * that we cannot enforce. Other namespaces are left alone, or one team could close another's routes.
 */
export function hostWideFaults(ingresses: readonly IngressOnHost[]): Map<string, Invalid> {
  return new Map(
    ingresses
      .filter(({ hostWideAnnotation }) => hostWideAnnotation)
      .map(({ member, hostWideAnnotation: name }) => {
        const message = `answers 503 while ${describeObject(member.object)} has ${name}, which is for the whole host`;
        return [namespaceOf(member), new Invalid(message)] as const;
      }),
  );
}

export function faultOfSize({ routePolicies, copies }: IngressOnHost, host: HostPolicy): Invalid | undefined {
  return faultIfTooLarge(copies * sizeOfPolicies(host.routePolicies, routePolicies));
}

import {
  describeObject,
  type Host,
  type L4Proxy,
  type Member,
  type TreeNode,
  warning,
} from "../../model/index.ts";
import { byAge } from "../hosts/age.ts";
import { withPoliciesOnConnections } from "../policy/connections.ts";
import type { HostPolicy } from "../policy/merge.ts";
import { withClientCertificate } from "./action.ts";
import type { ActiveListener } from "./active-listeners.ts";
import { type AttachedRoute, emptyHost, memberOf, ownerOf } from "./attached-routes.ts";
import type { Rule } from "./rule.ts";

/** One name of a TLS listener, or all of a TCP or UDP one. A connection has nothing to match, so one route gets them all. */
export function buildL4Host(
  listener: ActiveListener,
  name: string,
  attachedRoutes: readonly AttachedRoute[],
  { routePolicies: ofListener = [] }: HostPolicy,
): Host {
  const { envoyListener, termination } = listener;
  const [winner, ...losers] = listener.isServing
    ? attachedRoutes.toSorted((a, b) => b.rank - a.rank || byAge(a, b))
    : [];
  const member = winner ? memberOf(winner) : ownerOf(listener);
  const rules = winner?.rules ?? [];
  const policies = winner ? [...ofListener, ...new Set(rules.flatMap((rule) => rule.routePolicies))] : [];
  const l4 = withPoliciesOnConnections(l4ProxyOf(rules, member, listener), policies);
  const lost = losers.map((loser) => overridden(loser, member));
  return {
    ...emptyHost(listener, name),
    https: termination && {
      member,
      at: l4.at,
      verdict: "serving",
      problems: [],
      listener: envoyListener.name,
      termination,
    },
    l4,
    members: [...(winner ? [member] : []), ...lost.map((node) => node.member)],
    otherNodes: lost,
  };
}

/** Older Gateway API releases allow several rules. All their backends then share the connections. */
function l4ProxyOf(rules: readonly Rule[], member: Member, listener: ActiveListener): L4Proxy {
  const targets = rules.flatMap((rule) => rule.targets);
  const backends = targets.flatMap(({ upstream, weight }) => {
    // A TLSRoute may have listeners of both modes, and what is passed through is encrypted already.
    const prepared =
      upstream &&
      withClientCertificate(listener.terminates ? upstream : { ...upstream, tls: undefined }, listener);
    return prepared ? [{ upstream: prepared, weight }] : [];
  });
  const isWhole = rules.every(({ verdict }) => verdict === "serving");
  return {
    member,
    at: rules[0]?.at ?? ["spec", "rules"],
    verdict: backends.length === 0 ? "held" : isWhole ? "serving" : "degraded",
    problems: rules.flatMap((rule) => rule.problems),
    listener: listener.envoyListener.name,
    transport: listener.protocol === "TLS" ? "tls" : listener.protocol === "UDP" ? "udp" : "tcp",
    backends,
    lostWeight: targets.reduce((sum, { upstream, weight }) => sum + (upstream ? 0 : weight), 0),
  };
}

function overridden(loser: AttachedRoute, winner: Member): TreeNode {
  const at = ["spec", "rules"];
  const message = `gets no traffic, because ${describeObject(winner.object)} has the same listener and comes first`;
  return {
    member: memberOf(loser),
    at,
    verdict: "dropped",
    problems: [warning("RouteError/RouteOverridden", at, message)],
  };
}

import {
  describeObject,
  type Host,
  type L4Proxy,
  type Member,
  type TreeNode,
  warning,
} from "../../model/index.ts";
import { byAge } from "../hosts/age.ts";
import { asGateway } from "./action.ts";
import type { ActiveListener } from "./active-listeners.ts";
import { type AttachedRoute, emptyHost, memberOf, ownerOf } from "./attached-routes.ts";
import type { Rule } from "./rule.ts";

/** One name of a TLS listener, or all of a TCP or UDP one. A connection has nothing to match, so one route gets them all. */
export function buildStreamHost(
  section: ActiveListener,
  name: string,
  claims: readonly AttachedRoute[],
): Host {
  const { socket, termination } = section;
  const [winner, ...losers] = section.isServing
    ? claims.toSorted((a, b) => b.rank - a.rank || byAge(a, b))
    : [];
  const member = winner ? memberOf(winner) : ownerOf(section);
  const l4 = streamOf(winner?.rules ?? [], member, section);
  const lost = losers.map((loser) => overridden(loser, member));
  return {
    ...emptyHost(section, name),
    https: termination && {
      member,
      at: l4.at,
      verdict: "serving",
      problems: [],
      listener: socket.name,
      termination,
    },
    l4,
    members: [...(winner ? [member] : []), ...lost.map((node) => node.member)],
    otherNodes: lost,
  };
}

/** Older releases allow several rules, and then all their backends share the connections. */
function streamOf(rules: readonly Rule[], member: Member, section: ActiveListener): L4Proxy {
  const targets = rules.flatMap((rule) => rule.targets);
  const backends = targets.flatMap(({ upstream, weight }) => {
    // A TLSRoute may have listeners of both modes, and what is passed through is encrypted already.
    const spoken =
      upstream && asGateway(section.terminates ? upstream : { ...upstream, tls: undefined }, section);
    return spoken ? [{ upstream: spoken, weight }] : [];
  });
  const isWhole = rules.every(({ verdict }) => verdict === "serving");
  return {
    member,
    at: rules[0]?.at ?? ["spec", "rules"],
    verdict: backends.length === 0 ? "held" : isWhole ? "serving" : "degraded",
    problems: rules.flatMap((rule) => rule.problems),
    listener: section.socket.name,
    transport: section.protocol === "TLS" ? "tls" : section.protocol === "UDP" ? "udp" : "tcp",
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

import type { Ingress } from "../../api/index.ts";
import type { Graph, Reader, Source, Table } from "../../incremental/index.ts";
import {
  ANY_HOST,
  type CrashListener,
  DEFAULT_FLEET,
  error,
  type Host,
  type IngressReport,
  idOf,
  inFleet,
  type Problem,
  plainHttp,
  quote,
  rankRoutes,
  splitFleetKey,
  uniqueProblems,
  warning,
} from "../../model/index.ts";
import { contextIn, type Dependencies } from "../context.ts";
import { dropShadowed } from "../hosts/conflicts.ts";
import { newHost } from "../hosts/constructors.ts";
import { type IngressOnHost, withIngresses } from "../hosts/ingresses.ts";
import { HTTP_LISTENER } from "../hosts/listeners.ts";
import { classOf, isOurClass } from "../inputs/classes.ts";
import type { HostPolicy } from "../policy/merge.ts";
import type { Placement } from "../reports/placements.ts";
import { type CompiledIngress, compileIngress } from "./compile.ts";

const CONTROLLER = "bulkhead.dev/ingress-controller";

/** Who has a name before any Ingress does. */
export interface HostOwners {
  /** The Ingresses are guests there. */
  hasProxy(read: Reader, name: string): boolean;
  /** They get nothing there. */
  hasGateway(read: Reader, name: string): boolean;
}

export interface IngressStages {
  /** By the host's key. */
  readonly byHost: Table<readonly IngressOnHost[]>;
  /** Those that only Ingresses have. */
  defineHosts(rivals: HostOwners, policyOf: (read: Reader) => HostPolicy): Table<Host>;
  defineReports(rivals: HostOwners, placements: Source<readonly Placement[]>): Table<IngressReport>;
}

export function defineIngresses(
  graph: Graph,
  surroundings: Dependencies,
  onCrash: CrashListener,
): IngressStages {
  const compiled = graph.map(surroundings.inputs.ingresses, (read, ingress) =>
    isOurs(ingress, read, surroundings)
      ? compileIngress(ingress, contextIn(ingress.metadata.namespace, read, surroundings), onCrash)
      : undefined,
  );
  const guests = graph.group(compiled, (ingress) =>
    [...ingress.guests].map(([name, guest]) => [inFleet(DEFAULT_FLEET, name), guest] as const),
  );
  return {
    byHost: guests,
    defineHosts: (rivals, policyOf) =>
      graph.map(guests, (read, here, hostKey) => {
        const name = splitFleetKey(hostKey).key;
        const isWanted = here.some(({ routes }) => routes.length > 0);
        if (!isWanted || rivals.hasProxy(read, name) || rivals.hasGateway(read, name)) return undefined;
        return withIngresses(emptyHost(name), here, {
          policy: policyOf(read),
          arrange: (routes) => dropShadowed(rankRoutes(routes)),
        });
      }),
    defineReports: (rivals, placements) =>
      graph.map(compiled, (read, ingress) => {
        const places = read(placements, idOf(ingress.object)) ?? [];
        const problems = [
          ...ingress.problems,
          ...places.flatMap((place) => place.problems),
          ...homeless(ingress, places, (host) => rivals.hasGateway(read, host)),
        ];
        return { object: ingress.object, problems: uniqueProblems(problems) };
      }),
  };
}

/** With no class configured, an IngressClass of any name can ask for us. */
function isOurs({ metadata, className }: Ingress, read: Reader, { inputs, settings }: Dependencies): boolean {
  const { ingressClasses } = settings.routing;
  if (isOurClass(ingressClasses, metadata, className)) return true;
  return (
    ingressClasses.length === 0 && read(inputs.ingressClasses, classOf(metadata, className)) === CONTROLLER
  );
}

function emptyHost(name: string): Host {
  return newHost(DEFAULT_FLEET, name, { spansLabels: name === ANY_HOST, http: plainHttp(HTTP_LISTENER) });
}

/** The names on which it has no place. */
function homeless(
  { guests }: CompiledIngress,
  places: readonly Placement[],
  hasGateway: (name: string) => boolean,
): Problem[] {
  const placed = new Set(places.map(({ host }) => host));
  return [...guests].flatMap(
    ([
      name,
      {
        routes: [route],
        tls,
      },
    ]) => {
      const at = (route ?? tls)?.at;
      if (!at || placed.has(inFleet(DEFAULT_FLEET, name))) return [];
      if (hasGateway(name))
        return error(
          "IngressError/HostTaken",
          at,
          `gets no requests for ${quote(name)}, which the Gateway on these Envoys has`,
        );
      return warning(
        "TLSError/IgnoredField",
        at,
        `is not used for ${quote(name)}, because no Ingress has a rule with exactly that host`,
      );
    },
  );
}

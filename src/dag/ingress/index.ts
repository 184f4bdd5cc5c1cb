import type { Ingress } from "../../api/index.ts";
import {
  finish,
  type Graph,
  type Reader,
  type Source,
  type Steps,
  type Table,
} from "../../incremental/index.ts";
import {
  type CrashListener,
  DEFAULT_FLEET,
  type Host,
  type IngressReport,
  idOf,
  inFleet,
  objectId,
  plainHttp,
  splitFleetKey,
} from "../../model/index.ts";
import { contextIn, type Dependencies } from "../context.ts";
import { ageOf } from "../hosts/age.ts";
import { rankAgain } from "../hosts/arrange.ts";
import { preventBypassesAmongPeers } from "../hosts/bypass.ts";
import { dropShadowed } from "../hosts/conflicts.ts";
import { newHost } from "../hosts/constructors.ts";
import { type IngressOnHost, withIngresses } from "../hosts/ingresses.ts";
import { HTTP_LISTENER } from "../hosts/listeners.ts";
import { namespaceOf } from "../hosts/members.ts";
import type { HostClaim } from "../hosts/ownership.ts";
import type { WildcardBuilder } from "../hosts/placeholders.ts";
import { classOf, INGRESS_CONTROLLER, isForIngressNginx, isOurClass } from "../inputs/classes.ts";
import { readReadyMode } from "../inputs/options.ts";
import type { HostPolicy } from "../policy/merge.ts";
import type { Placement } from "../reports/placements.ts";
import type { Displaced, SharedHostWarnings } from "../reports/shared-hosts.ts";
import { compileIngress } from "./compile.ts";
import { withinGrants } from "./host-grants.ts";
import { spansLabels, withInherited } from "./inheritance.ts";
import { definePlainBackends } from "./nginx/auth/plain-backends.ts";
import { defineCanaries } from "./nginx/canaries.ts";
import { defineDefaultCertificate } from "./nginx/certificates.ts";
import { compileNginxIngress } from "./nginx/compile.ts";
import { namesAskedFor } from "./nginx/other-names.ts";
import { defineServers } from "./nginx/servers.ts";
import { readerOf } from "./nginx/table.ts";
import { pathsOf, ruleHostsOf } from "./paths.ts";
import { reportOnIngress } from "./report.ts";

/** The other APIs, which take precedence over Ingresses for a hostname. */
export interface HostOwners {
  /** If so, the Ingresses' routes are added to the HTTPProxy's host. */
  hasProxy(read: Reader, name: string): boolean;
  /** If so, the Ingresses get no requests for the hostname. */
  hasGateway(read: Reader, name: string): boolean;
}

export interface IngressStages {
  /** By the host's key. */
  readonly byHost: Table<readonly IngressOnHost[]>;
  /** The hosts that only Ingresses have. */
  defineHosts(owners: HostOwners, policyOf: (read: Reader) => HostPolicy): Table<Host>;
  wildcardBuilder(policyOf: (read: Reader) => HostPolicy): WildcardBuilder;
  defineReports(
    owners: HostOwners,
    placements: Source<readonly Placement[]>,
    warnings: SharedHostWarnings,
  ): Table<IngressReport>;
  /** The Ingresses that lost a host to the bound Gateway. */
  defineDisplaced(owners: HostOwners): Table<readonly Displaced[]>;
}

export function defineIngresses(
  graph: Graph,
  dependencies: Dependencies,
  hasEndpoints: Source<boolean>,
  onCrash: CrashListener,
): IngressStages {
  const serverOf = defineServers(graph, dependencies);
  const plainBackendAt = definePlainBackends(graph, dependencies);
  const canaries = defineCanaries(graph, dependencies, hasEndpoints);
  const compiled = graph.mapInSteps(dependencies.inputs.ingresses, function* (read, ingress) {
    if (!isOurs(ingress, read, dependencies)) return undefined;
    const context = contextIn(ingress.metadata.namespace, read, dependencies);
    const routes = isForIngressNginx(ingress, dependencies.settings)
      ? compileNginxIngress(ingress, context, { serverOf, canaries, plainBackendAt }, onCrash)
      : compileIngress(ingress, context, onCrash);
    return yield* withinGrants(yield* routes, context);
  });
  const byHost = graph.group(compiled, (ingress) =>
    [...ingress.byHost].map(([name, onHost]) => [inFleet(DEFAULT_FLEET, name), onHost] as const),
  );
  const withDefaultCertificate = defineDefaultCertificate(graph, byHost, dependencies);
  const ingressesOn = (read: Reader, wildcard: string, name: string): IngressOnHost[] =>
    (read(byHost, inFleet(DEFAULT_FLEET, wildcard)) ?? []).filter(
      ({ member }) => !dependencies.ownership.refusal(read, namespaceOf(member), name),
    );
  return {
    byHost,
    defineHosts: (owners, policyOf) =>
      graph.mapInSteps(byHost, function* (read, ingresses, hostKey) {
        const name = splitFleetKey(hostKey).key;
        const isTaken = (host: string): boolean =>
          owners.hasProxy(read, host) || owners.hasGateway(read, host);
        if (isTaken(name)) return undefined;
        const wildcards = { isTaken, ingressesOn: (wildcard: string) => ingressesOn(read, wildcard, name) };
        const host = yield* buildHost(name, withInherited(name, ingresses, wildcards), policyOf(read));
        return host && withDefaultCertificate(read, host, ingresses, isTaken);
      }),
    wildcardBuilder:
      (policyOf) =>
      (read, { fleet, wildcard, name }) => {
        if (fleet !== DEFAULT_FLEET) return [];
        const wildcards = {
          isTaken: () => false,
          ingressesOn: (host: string) => ingressesOn(read, host, name),
        };
        const ingresses = withInherited(wildcard, wildcards.ingressesOn(wildcard), wildcards);
        const host = finish(buildHost(wildcard, ingresses, policyOf(read)));
        return host ? [withDefaultCertificate(read, host, ingresses, wildcards.isTaken)] : [];
      },
    defineDisplaced: (owners) =>
      graph.map(compiled, (read, { object, byHost: own }) => {
        const lost = [...own].flatMap(
          ([
            name,
            {
              routes: [route],
              isOnlyForAcme,
            },
          ]) =>
            route && !isOnlyForAcme && owners.hasGateway(read, name) && !owners.hasProxy(read, name)
              ? { object: idOf(object), at: route.at, name }
              : [],
        );
        return lost.length > 0 ? lost : undefined;
      }),
    defineReports: (owners, placements, warnings) =>
      graph.map(compiled, (read, ingress, key) => {
        const written = read(dependencies.inputs.ingresses, key);
        if (!written) return undefined;
        return reportOnIngress(ingress, {
          written,
          options: readReadyMode(written.metadata, dependencies.settings),
          warnings: (read(warnings, idOf(ingress.object)) ?? []).map(({ problem }) => problem),
          placementsOf: (id) => read(placements, id) ?? [],
          hasGateway: (host) => owners.hasGateway(read, host),
        });
      }),
  };
}

export function defineIngressClaims(
  graph: Graph,
  sources: Pick<Dependencies, "inputs" | "settings">,
): Table<HostClaim> {
  return graph.map(sources.inputs.ingresses, (read, ingress) => {
    if (!isOurs(ingress, read, sources)) return undefined;
    const { metadata, tls } = ingress;
    const hostnames = [
      ...[...pathsOf(ingress)].map(([host]) => host),
      ...ruleHostsOf(ingress),
      ...tls.flatMap(({ hosts }) => hosts),
      ...(isForIngressNginx(ingress, sources.settings)
        ? namesAskedFor(ingress, readerOf(metadata.annotations))
        : []),
    ];
    return {
      object: objectId("Ingress", metadata.namespace, metadata.name),
      age: ageOf(metadata),
      hostnames: [...new Set(hostnames)],
    };
  });
}

/** With no class configured, an IngressClass of any name can ask for us. */
function isOurs(
  ingress: Ingress,
  read: Reader,
  { inputs, settings }: Pick<Dependencies, "inputs" | "settings">,
): boolean {
  if (isForIngressNginx(ingress, settings)) return true;
  const { metadata, className } = ingress;
  const { ingressClasses } = settings.routing;
  if (isOurClass({ read, inputs, settings }, "Ingress", classOf(metadata, className))) return true;
  return (
    ingressClasses.length === 0 &&
    read(inputs.ingressClasses, classOf(metadata, className)) === INGRESS_CONTROLLER
  );
}

/** Returns undefined if the Ingresses have no route for the host. */
function* buildHost(
  name: string,
  ingresses: readonly IngressOnHost[],
  policy: HostPolicy,
): Steps<Host | undefined> {
  if (!ingresses.some(({ routes, isOnlyForAcme }) => routes.length > 0 && !isOnlyForAcme)) return undefined;
  const fields = { spansLabels: spansLabels(name, ingresses), http: plainHttp(HTTP_LISTENER) };
  return yield* withIngresses(newHost(DEFAULT_FLEET, name, fields), ingresses, {
    policy,
    arrange: (routes) => preventBypassesAmongPeers(dropShadowed(rankAgain(routes))),
  });
}

import type { Settings } from "../config/settings.ts";
import type { Graph, Reader, Source, Table } from "../incremental/index.ts";
import {
  type CrashListener,
  DEFAULT_FLEET,
  FOUND_BY_DNS,
  type Hold,
  type Host,
  type HostGrantReport,
  type IngressReport,
  type Model,
  type Plan,
  type Problem,
  type Report,
  type RoutePolicyReport,
} from "../model/index.ts";
import type { Dependencies } from "./context.ts";
import type { BoundHosts } from "./gateway/bound.ts";
import { defineBoundHosts } from "./gateway/bound.ts";
import { defineGatewayClaims } from "./gateway/claims.ts";
import type { GatewayStages } from "./gateway/index.ts";
import { defineGateways, type GatewayReports } from "./gateway/index.ts";
import { withTlsOnlyNames } from "./gateway/tls-only-names.ts";
import { defineFallbackChain } from "./hosts/fallback-certificate.ts";
import { defineHostGrants } from "./hosts/grants.ts";
import { defineListeners } from "./hosts/listeners.ts";
import { defineOwnership } from "./hosts/ownership.ts";
import { definePlaceholders } from "./hosts/placeholders.ts";
import { withSignIn } from "./hosts/sign-in.ts";
import { refuseOtherSpellings } from "./hosts/spellings/index.ts";
import { defineStreamServices } from "./hosts/stream-services.ts";
import { defineRootClaims } from "./httpproxy/claims.ts";
import type { HTTPProxyStages } from "./httpproxy/index.ts";
import { defineHTTPProxies } from "./httpproxy/index.ts";
import type { IngressStages } from "./ingress/index.ts";
import { defineIngressClaims, defineIngresses, type HostOwners } from "./ingress/index.ts";
import { defineConfigProblems } from "./ingress/nginx/config-reports.ts";
import { defineInputs, type Inputs } from "./inputs/index.ts";
import { ROWS, type RowWithStatus } from "./inputs/kinds.ts";
import { administratorsPolicy } from "./policy/administrator.ts";
import type { HostPolicy } from "./policy/merge.ts";
import { BEFORE_ROUTE_POLICIES, defineRoutePolicies } from "./policy/route-policies.ts";
import type { CompiledRoutePolicy } from "./policy/route-policy.ts";
import { defineBackendTls } from "./refs/backend-tls.ts";
import { defineEndpoints, isReady } from "./refs/endpoints.ts";
import type { ExtensionStages } from "./refs/extension-services.ts";
import { defineExtensions } from "./refs/extension-services.ts";
import { defineOidcSecrets } from "./refs/oidc-secrets.ts";
import { defineReferenceGrants } from "./refs/reference-grants.ts";
import { defineSecrets } from "./refs/secrets.ts";
import { defineEnvoyLocations } from "./refs/topology.ts";
import { definePlacements } from "./reports/index.ts";
import { definePolicyEffects, type PolicyEffects } from "./reports/policy-effects.ts";
import { defineRoutePolicyReports } from "./reports/route-policies.ts";
import { defineSharedHostWarnings } from "./reports/shared-hosts.ts";

export { targetKeyOf } from "./gateway/ports.ts";
export { streamServiceKeys } from "./hosts/stream-services.ts";
export { headerConfigMapsOf } from "./ingress/nginx/config-headers.ts";
export { parseFlag } from "./ingress/nginx/reader.ts";
export { rowOf } from "./ingress/nginx/table.ts";
export { classOf, INGRESS_CONTROLLER, isForIngressNginx } from "./inputs/classes.ts";
export {
  CA_CONFIG_MAPS,
  INSTALLATION,
  type Inputs,
  LEFT_TO_OTHERS,
  type LeftToOthers,
  NOW,
} from "./inputs/index.ts";
export * from "./inputs/kinds.ts";
export { recordEntry } from "./inputs/records.ts";
export { SELF_SIGNED, secretsOfSettings } from "./refs/secrets.ts";
export {
  ancestorKey,
  type PolicyEffects,
  type PolicyOnObject,
  policyOfAncestorKey,
} from "./reports/policy-effects.ts";

/** A table for each kind that has status, under the keys of its input. */
export type Reports = Pick<ReportTables, RowWithStatus | "missingParents" | "verifyingRoutes"> & {
  readonly policyEffects: PolicyEffects;
};

interface ReportTables extends GatewayReports {
  readonly httpProxies: Table<Report>;
  readonly extensionServices: Table<Report>;
  readonly ingresses: Table<IngressReport>;
  readonly hostGrants: Table<HostGrantReport>;
  readonly routePolicies: Table<RoutePolicyReport>;
}

export interface Dag {
  readonly inputs: Inputs;
  readonly model: Model;
  /** For each Gateway, by `namespace/name`. */
  readonly plans: Table<Plan>;
  /** Of the ConfigMaps and the Service that `ingressNginx` names, by their ids. */
  readonly ingressNginxProblems: Table<readonly Problem[]>;
  /** Reports come last in the graph, because they include the errors that later stages find. */
  defineReports(holdsByHost: Source<readonly Hold[]>): Reports;
}

/** Objects in, the model out. Pure: no I/O, clock or randomness. */
export function defineDag(graph: Graph, settings: Settings, onCrash: CrashListener): Dag {
  const inputs = defineInputs(graph, ROWS);
  const endpoints = defineEndpoints(graph, inputs);

  const hasEndpoints = graph.derive(
    (read, key) => key === FOUND_BY_DNS || Boolean(read(endpoints, key)?.length),
  );
  const hasReadyEndpoints = graph.derive(
    (read, key) => key === FOUND_BY_DNS || Boolean(read(endpoints, key)?.some(isReady)),
  );
  const { dependencies, grants, extensionServices, routePolicies } = defineDependencies(
    graph,
    inputs,
    hasEndpoints,
    settings,
    onCrash,
  );
  const streams = defineStreamServices(graph, dependencies);
  const policyOf = (read: Reader): HostPolicy => administratorsPolicy({ ...dependencies, read });
  const { ingresses, httpProxies, gateways, bound, owners } = defineApis(
    graph,
    dependencies,
    hasReadyEndpoints,
    onCrash,
  );
  const ofProxiesAndIngresses = graph.merge(httpProxies.hosts, ingresses.defineHosts(owners, policyOf));
  const written = graph.merge(
    ofProxiesAndIngresses,
    bound.hosts,
    extensionServices.hosts,
    defineFallbackChain(graph, ofProxiesAndIngresses, dependencies),
  );
  const withPathsChecked = (table: Table<Host>): Table<Host> =>
    graph.mapInSteps(table, function* (_read, host) {
      return withSignIn(yield* refuseOtherSpellings(host, settings));
    });
  const hosts = withPathsChecked(written);
  const placeholders = definePlaceholders(graph, hosts, dependencies.ownership, [
    httpProxies.buildWildcard,
    gateways.buildWildcard,
    ingresses.wildcardBuilder(policyOf),
  ]);
  const defaultFleet = graph.input<true>();
  defaultFleet.set(DEFAULT_FLEET, true);
  return {
    inputs,
    model: {
      fleets: graph.merge(defaultFleet, gateways.fleets),
      listeners: graph.merge(defineListeners(graph, settings.envoy), gateways.listeners, streams.listeners),
      hosts: withTlsOnlyNames(
        graph,
        graph.merge(hosts, withPathsChecked(placeholders), streams.hosts),
        settings,
      ),
      endpoints,
      hasEndpoints,
      envoyLocations: defineEnvoyLocations(graph, inputs, settings),
      keyPairs: dependencies.secrets.keyPairs,
      caBundles: dependencies.secrets.caBundles,
      genericSecrets: defineOidcSecrets(graph, inputs),
    },
    plans: gateways.plans,
    ingressNginxProblems: graph.merge(defineConfigProblems(graph, dependencies), streams.problems),
    defineReports: (holdsByHost) => {
      const placements = definePlacements(graph, hosts, holdsByHost);
      const displaced = [
        httpProxies.defineDisplaced(),
        ingresses.defineDisplaced(owners),
        gateways.defineDisplaced(),
      ];
      const warnings = defineSharedHostWarnings(graph, hosts, displaced, dependencies.ownership);
      const reports = {
        httpProxies: httpProxies.defineReports(placements, warnings),
        extensionServices: extensionServices.defineReports(placements),
        ingresses: ingresses.defineReports(owners, placements, warnings),
        hostGrants: grants.reports,
        ...gateways.defineReports(placements, holdsByHost, warnings),
      };
      const ofPolicies = defineRoutePolicyReports(graph, routePolicies, inputs, reports, hasEndpoints);
      const policyEffects = definePolicyEffects(graph, hosts, holdsByHost, ofPolicies);
      return { ...reports, routePolicies: ofPolicies, policyEffects };
    },
  };
}

interface SharedStages {
  readonly dependencies: Dependencies;
  readonly grants: ReturnType<typeof defineHostGrants>;
  readonly extensionServices: ExtensionStages;
  readonly routePolicies: Table<CompiledRoutePolicy>;
}

/** The stages that all three APIs read. */
function defineDependencies(
  graph: Graph,
  inputs: Inputs,
  hasEndpoints: Source<boolean>,
  settings: Settings,
  onCrash: CrashListener,
): SharedStages {
  const secrets = defineSecrets(graph, inputs);
  const grants = defineHostGrants(graph, inputs);
  const ownership = defineOwnership(graph, {
    inputs,
    settings,
    grants: grants.byHostname,
    defineClaims: () =>
      [defineRootClaims, defineIngressClaims, defineGatewayClaims].flatMap((define) =>
        define(graph, { inputs, settings }),
      ),
  });
  const referenceGrants = defineReferenceGrants(graph, inputs);
  const backendTls = defineBackendTls(graph, { inputs, secrets, referenceGrants, settings });
  const earlier = {
    inputs,
    secrets,
    referenceGrants,
    backendTls,
    routePolicies: BEFORE_ROUTE_POLICIES,
    hasEndpoints,
    ownership,
    settings,
  };
  const extensionServices = defineExtensions(graph, earlier);
  const { extensions } = extensionServices;
  const { routePolicies, compiled } = defineRoutePolicies(graph, { ...earlier, extensions }, onCrash);
  const dependencies = { ...earlier, extensions, routePolicies };
  return { dependencies, grants, extensionServices, routePolicies: compiled };
}

interface ApiStages {
  readonly ingresses: IngressStages;
  readonly httpProxies: HTTPProxyStages;
  readonly gateways: GatewayStages;
  readonly bound: BoundHosts;
  readonly owners: HostOwners;
}

/** On the shared Envoys a name goes to an HTTPProxy first, then to the bound Gateway, then to Ingresses. */
function defineApis(
  graph: Graph,
  dependencies: Dependencies,
  hasReadyEndpoints: Source<boolean>,
  onCrash: CrashListener,
): ApiStages {
  const ingresses = defineIngresses(graph, dependencies, hasReadyEndpoints, onCrash);
  const httpProxies = defineHTTPProxies(graph, {
    ...dependencies,
    // A canary that is being deleted must give up its share while its Pods still serve.
    hasEndpoints: hasReadyEndpoints,
    ingresses: ingresses.byHost,
    onCrash,
  });
  const gateways = defineGateways(graph, { ...dependencies, onCrash, proxyOwning: httpProxies.ownerOf });
  const bound = defineBoundHosts(graph, gateways.hosts, dependencies.settings);
  const owners: HostOwners = {
    hasProxy: (read, name) => httpProxies.ownerOf(read, name) !== undefined,
    hasGateway: (read, name) => read(bound.names, name) ?? false,
  };
  return { ingresses, httpProxies, gateways, bound, owners };
}

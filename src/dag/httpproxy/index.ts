import type { HTTPProxy } from "../../api/index.ts";
import { finish, type Graph, type Reader, type Source, type Table } from "../../incremental/index.ts";
import {
  type CrashListener,
  DEFAULT_FLEET,
  type Host,
  inFleet,
  type Report,
  splitFleetKey,
} from "../../model/index.ts";
import { type Context, contextIn, type Dependencies } from "../context.ts";
import { oldest } from "../hosts/age.ts";
import type { IngressOnHost } from "../hosts/ingresses.ts";
import { namespaceOf } from "../hosts/members.ts";
import type { WildcardBuilder, WildcardQuery } from "../hosts/placeholders.ts";
import { classOf, isOurClass } from "../inputs/classes.ts";
import type { Placement } from "../reports/placements.ts";
import type { Displaced, SharedHostWarnings } from "../reports/shared-hosts.ts";
import { compileProxy } from "./compile.ts";
import { defineServingVersions } from "./fall-back.ts";
import { buildHost } from "./host.ts";
import { defineLargeRoots, defineParts } from "./parts.ts";
import { defineIndex, ownerOf, type ProxyLookup } from "./proxy-index.ts";
import { reportOn } from "./report.ts";
import { FQDN_FIELD } from "./root.ts";

/** The earlier stages that HTTPProxies read. */
export interface ProxyDependencies extends Dependencies {
  readonly hasEndpoints: Source<boolean>;
  /** The Ingresses on a host, by its key. */
  readonly ingresses: Source<readonly IngressOnHost[]>;
  readonly onCrash: CrashListener;
}

export interface HTTPProxyStages {
  readonly hosts: Table<Host>;
  readonly buildWildcard: WildcardBuilder;
  /** The `namespace/name` of the root that owns a host. */
  ownerOf(read: Reader, name: string): string | undefined;
  /** A report for each HTTPProxy of our class, by `namespace/name`. */
  defineReports(placements: Source<readonly Placement[]>, warnings: SharedHostWarnings): Table<Report>;
  /** The roots that lost their host to an older one. */
  defineDisplaced(): Table<readonly Displaced[]>;
}

export function defineHTTPProxies(graph: Graph, dependencies: ProxyDependencies): HTTPProxyStages {
  const { inputs, hasEndpoints, ingresses, settings, onCrash } = dependencies;
  const contextOf = ({ metadata }: HTTPProxy, read: Reader): Context =>
    contextIn(metadata.namespace, read, dependencies);

  const written = graph.mapInSteps(inputs.httpProxies, function* (read, proxy) {
    const isOurs = isOurClass(
      { read, inputs, settings },
      "HTTPProxy",
      classOf(proxy.metadata, proxy.spec.ingressClassName),
    );
    return isOurs ? yield* compileProxy(proxy, contextOf(proxy, read), onCrash) : undefined;
  });

  const largeRoots = defineLargeRoots(graph, written);
  const serving = defineServingVersions(graph, written, { ...dependencies, largeRoots });
  const index = defineIndex(graph, serving, dependencies, hasEndpoints);
  const partsIn = defineParts(graph, index, largeRoots);
  const hosts = graph.mapInSteps(index.claims, function* (read, claims, hostKey) {
    const root = read(serving, oldest(claims)?.key ?? "");
    if (!root) return undefined;
    const sources = {
      lookup: index.open(read),
      onCrash,
      ingresses: read(ingresses, hostKey),
      parts: partsIn(read),
    };
    return yield* buildHost(splitFleetKey(hostKey).key, root, sources);
  });

  return {
    hosts,
    buildWildcard: (read, query) => buildWildcard(query, read, index.open(read), dependencies),
    ownerOf: (read, name) => ownerOf(name, index.open(read)),
    defineReports: (placements, warnings) =>
      graph.mapInSteps(serving, function* (read, proxy) {
        const report = yield* reportOn(proxy, index.open(read), (object) => read(placements, object) ?? []);
        const shared = read(warnings, proxy.id)?.map(({ problem }) => problem);
        return shared ? { ...report, problems: [...report.problems, ...shared] } : report;
      }),
    defineDisplaced: () =>
      graph.map(serving, (read, { id, key, root }) =>
        root?.claim && ownerOf(root.claim, index.open(read)) !== key
          ? [{ object: id, at: FQDN_FIELD, name: root.claim }]
          : undefined,
      ),
  };
}

function buildWildcard(
  { fleet, wildcard, name }: WildcardQuery,
  read: Reader,
  lookup: ProxyLookup,
  { ingresses, ownership, onCrash }: ProxyDependencies,
): Host[] {
  if (fleet !== DEFAULT_FLEET) return [];
  const mayUse = (namespace: string): boolean => !ownership.refusal(read, namespace, name);
  const claims = lookup.claimsOn(wildcard).filter(({ key }) => mayUse(key.slice(0, key.indexOf("/"))));
  const root = claims.length > 0 && lookup.proxy(oldest(claims)?.key ?? "");
  if (!root) return [];
  const onHost = read(ingresses, inFleet(fleet, wildcard))?.filter(({ member }) =>
    mayUse(namespaceOf(member)),
  );
  return [finish(buildHost(wildcard, root, { lookup, onCrash, ingresses: onHost }))];
}

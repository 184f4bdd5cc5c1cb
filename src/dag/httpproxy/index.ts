import type { Settings } from "../../config/settings.ts";
import type { Graph, Reader, Source, Table } from "../../incremental/index.ts";
import {
  type CrashListener,
  DEFAULT_FLEET,
  type Host,
  inFleet,
  type Report,
  splitFleetKey,
} from "../../model/index.ts";
import { isOurClass } from "../classes.ts";
import type { Inputs } from "../inputs.ts";
import type { Placement } from "../placements.ts";
import type { Secrets } from "../secrets.ts";
import { winnerOf } from "./claims.ts";
import { compileProxy } from "./compile.ts";
import { buildHost } from "./host.ts";
import { reportPlaced, reportUnplaced } from "./report.ts";
import type { Directory } from "./walk.ts";

export interface HTTPProxyStages {
  readonly hosts: Table<Host>;
  /** A report for each HTTPProxy of our class, by `namespace/name`. */
  defineReports(placements: Source<readonly Placement[]>): Table<Report>;
}

export function defineHTTPProxies(
  graph: Graph,
  inputs: Inputs,
  secrets: Secrets,
  settings: Settings,
  onCrash: CrashListener,
): HTTPProxyStages {
  const compiled = graph.map(inputs.httpProxies, (read, proxy) => {
    if (!isOurClass(settings.routing.ingressClasses, proxy.metadata, proxy.spec.ingressClassName))
      return undefined;
    return compileProxy(
      proxy,
      { read, inputs, secrets, settings, namespace: proxy.metadata.namespace },
      onCrash,
    );
  });
  const directory = (read: Reader): Directory => ({ proxy: (key) => read(compiled, key) });

  const claims = graph.group(compiled, ({ root, key, createdAt }) =>
    root?.claim ? [[inFleet(DEFAULT_FLEET, root.claim), { key, createdAt }]] : [],
  );
  const hosts = graph.map(claims, (read, rivals, hostKey) => {
    const root = read(compiled, winnerOf(rivals) ?? "");
    return root && buildHost(splitFleetKey(hostKey).key, root, directory(read), onCrash);
  });

  return {
    hosts,
    defineReports: (placements) =>
      graph.map(compiled, (read, proxy) => {
        const places = read(placements, proxy.id);
        if (places) return reportPlaced(proxy, places);
        const claim = proxy.root?.claim;
        const rival = claim && winnerOf(read(claims, inFleet(DEFAULT_FLEET, claim)));
        return reportUnplaced(proxy, rival, directory(read));
      }),
  };
}

import { objectKey } from "../../api/index.ts";
import type { Graph, Table } from "../../incremental/index.ts";
import type { ObjectId } from "../../model/index.ts";
import type { CompiledRoute } from "./route.ts";
import { upstreamsOf } from "./rule.ts";

/** A policy's status waits for these. Most routes verify nothing, and so are in no group. */
export function defineVerifyingRoutes(
  graph: Graph,
  routes: Table<CompiledRoute>,
): Table<readonly ObjectId[]> {
  return graph.group(routes, ({ rules }, id) => {
    const verified = rules.flatMap(upstreamsOf).filter(({ tls }) => tls?.validation);
    const services = new Set(verified.map(({ namespace, service }) => objectKey(namespace, service)));
    return [...services].map((service) => [service, id] as const);
  });
}

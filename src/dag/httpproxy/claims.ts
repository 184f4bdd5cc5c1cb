import type { HTTPProxySpec } from "../../api/index.ts";
import type { Graph, Table } from "../../incremental/index.ts";
import { objectId } from "../../model/index.ts";
import type { Dependencies } from "../context.ts";
import { ageOf } from "../hosts/age.ts";
import type { HostClaim } from "../hosts/ownership.ts";
import { classOf, isOurClass } from "../inputs/classes.ts";
import { readWrittenClaim } from "./root.ts";

/** A root also claims the host of its last valid spec, which it may be serving. */
export function defineRootClaims(
  graph: Graph,
  { inputs, settings }: Pick<Dependencies, "inputs" | "settings">,
): Table<HostClaim> {
  return graph.map(inputs.httpProxies, (read, { metadata, spec }) => {
    const { namespace, name, uid } = metadata;
    if (!isOurClass({ read, inputs, settings }, "HTTPProxy", classOf(metadata, spec.ingressClassName)))
      return undefined;
    const record = read(inputs.lastValidProxies, uid);
    const specs: HTTPProxySpec[] = record && "spec" in record ? [spec, record.spec] : [spec];
    const hostnames = specs.flatMap(
      ({ virtualhost = {} }) => readWrittenClaim(virtualhost, { settings, namespace }).claim ?? [],
    );
    return { object: objectId("HTTPProxy", namespace, name), age: ageOf(metadata), hostnames };
  });
}

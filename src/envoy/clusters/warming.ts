/* A cluster stays warming until its DNS name is resolved and each endpoint has been probed. These end that wait early. */
import { probeTimeout, type Upstream } from "../../model/index.ts";
import { decode, encode, wrap } from "../../proto/index.ts";
import { resourceMessages, type SlowWarming } from "../../proto/resource.ts";

/** A DNS resolver that gets no answer gives up within this time, with the tries that our bootstrap allows it. */
const LONGEST_LOOKUP = 30_000;

export function slowWarming({ namespace, dns, balancing }: Upstream): SlowWarming | undefined {
  const check = balancing?.healthCheck;
  if (!dns && !check) return undefined;
  return {
    namespace,
    maxTime: (dns ? LONGEST_LOOKUP : 0) + (check ? probeTimeout(check) : 0),
    withoutWaiting,
    padEndpoints: dns ? undefined : padEndpoints,
  };
}

/** An EDS cluster ignores the field, but Envoy still takes it for a different cluster, and warms the original afresh. */
function withoutWaiting(cluster: Buffer): Buffer {
  return Buffer.concat([cluster, encode(resourceMessages.cluster, { wait_for_warm_on_init: wrap(false) })]);
}

/**
 * Envoy waits for as many probe results as the cluster had endpoints, whichever endpoints they are of. So as many more, whose
 * probes fail at once, end the wait. They get no requests, and nothing can listen below /dev/null.
 */
function padEndpoints(assignment: Buffer): Buffer {
  const { endpoints = [] } = decode(resourceMessages.endpoints, assignment);
  const lb_endpoints = endpoints
    .flatMap((locality) => locality.lb_endpoints ?? [])
    .map((_real, index) => ({
      endpoint: { address: { pipe: { path: `/dev/null/${index}` } } },
      health_status: "UNHEALTHY" as const,
    }));
  const padding = { endpoints: [{ locality: { zone: "padding" }, lb_endpoints }] };
  return Buffer.concat([assignment, encode(resourceMessages.endpoints, padding)]);
}

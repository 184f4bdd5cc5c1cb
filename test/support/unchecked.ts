/* Switches our own checks off, so that a real Envoy gets something to refuse. */
import type { Cluster } from "../cluster/cluster.ts";
import { route } from "../cluster/objects.ts";

export const checksOff = [
  {
    file: "dag/text.js",
    replace: "export function regexFault(pattern) {",
    with: "export function regexFault(pattern) { return undefined;",
  },
  {
    file: "dag/text.js",
    replace: "export function isHostName(text) {",
    with: "export function isHostName(text) { return true;",
  },
  {
    file: "dag/httpproxy/direct-response.js",
    replace: "LONGEST_BODY = 4096",
    with: "LONGEST_BODY = Infinity",
  },
  { file: "dag/httpproxy/headers.js", replace: "LONGEST_SNI = 255", with: "LONGEST_SNI = Infinity" },
  { file: "pki/inspect.js", replace: "certificate.checkPrivateKey(key)", with: "true" },
  // No field leads to a cluster that never finishes warming, so one is planted: a hash ring whose least size is over its greatest.
  {
    file: "envoy/cluster.js",
    replace: 'type: "EDS",',
    with: 'type: "EDS", ...(upstream.service === "stuck" && { lb_policy: "RING_HASH", ring_hash_lb_config: { minimum_ring_size: { value: 9 }, maximum_ring_size: { value: 4 } } }),',
  },
];

export async function allowAnyHostName(cluster: Cluster) {
  const path =
    "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/virtualhost/properties/fqdn/pattern";
  await cluster.kubectl(
    "patch",
    "crd",
    "httpproxies.projectcontour.io",
    "--type=json",
    "-p",
    JSON.stringify([{ op: "remove", path }]),
  );
}

/** Envoy refuses its action, and with it the route table. */
export function refusedBody(prefix: string) {
  return { conditions: [{ prefix }], directResponsePolicy: { statusCode: 200, body: "x".repeat(4097) } };
}

/** Envoy refuses its match. */
export function refusedMatch(prefix: string) {
  return route(prefix, "b", { conditions: [{ prefix }, { header: { name: "x", regex: "(?=a)" } }] });
}

/** Envoy refuses its cluster, whose SNI is too long. */
export function refusedCluster(prefix: string) {
  const requestHeadersPolicy = { set: [{ name: "Host", value: "h".repeat(300) }] };
  return route(prefix, "b", { services: [{ name: "b", port: 80, protocol: "tls" }], requestHeadersPolicy });
}

/* Switches our own checks off, so that a real Envoy gets something to reject. */
import type { Cluster } from "../cluster/cluster.ts";
import { route } from "../cluster/objects.ts";

const UNANSWERED = {
  api_config_source: {
    api_type: "GRPC",
    transport_api_version: "V3",
    grpc_services: [{ envoy_grpc: { cluster_name: "envoy-admin" } }],
  },
  resource_api_version: "V3",
  initial_fetch_timeout: { seconds: 0 },
};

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
    file: "dag/policy/direct-response.js",
    replace: "MAX_BODY_BYTES = 4096",
    with: "MAX_BODY_BYTES = Infinity",
  },
  { file: "dag/policy/header-checks.js", replace: "LONGEST_SNI = 255", with: "LONGEST_SNI = Infinity" },
  { file: "pki/inspect.js", replace: "certificate.checkPrivateKey(key)", with: "true" },
  // No field leads to a cluster that never finishes warming, so one is planted: it asks for its endpoints where nobody answers.
  {
    file: "envoy/clusters/cluster.js",
    replace: "eds_config: fromAds",
    with: `eds_config: endpoints.includes("/stuck") ? ${JSON.stringify(UNANSWERED)} : fromAds`,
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

/** Envoy rejects its action, and with it the route table. */
export function refusedBody(prefix: string) {
  return { conditions: [{ prefix }], directResponsePolicy: { statusCode: 200, body: "x".repeat(4097) } };
}

/** Envoy rejects its match. */
export function refusedMatch(prefix: string) {
  return route(prefix, "b", { conditions: [{ prefix }, { header: { name: "x", regex: "(?=a)" } }] });
}

/** Envoy rejects its cluster, whose SNI is too long. */
export function refusedCluster(prefix: string) {
  const requestHeadersPolicy = { set: [{ name: "Host", value: "h".repeat(300) }] };
  return route(prefix, "b", { services: [{ name: "b", port: 80, protocol: "tls" }], requestHeadersPolicy });
}

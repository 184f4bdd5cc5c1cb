import type { Cluster } from "../cluster/cluster.ts";
import { route, site } from "../cluster/objects.ts";
import type { Scenario } from "./pair.ts";

/** Those of Contour's manual, other forms of REQ, and some that are not variables there. */
export const VARIABLES = [
  ...["REMOTE_ADDRESS", "LOCAL_ADDRESS"].flatMap((name) => [name, `${name}_WITHOUT_PORT`]),
  ...["LOCAL_PORT", "LOCAL_URI_SAN", "LOCAL_SUBJECT", "TLS_SESSION_ID", "TLS_CIPHER", "TLS_VERSION"],
  ...["URI_SAN", "SUBJECT", "ISSUER", "SERIAL", "FINGERPRINT_1", "FINGERPRINT_256"].map(
    (name) => `PEER_${name}`,
  ),
  ...["PEER_CERT", "PEER_CERT_V_START", "PEER_CERT_V_END"],
]
  .map((name) => `DOWNSTREAM_${name}`)
  .concat("HOSTNAME", "PROTOCOL", "UPSTREAM_REMOTE_ADDRESS", "RESPONSE_FLAGS", "RESPONSE_CODE_DETAILS")
  .concat("REQ(Host)", "REQ(:path)", "REQ(absent)", "REQ(absent?:method)", "REQ(x-request-id):3", "REQ(X_1)")
  .concat("CONTOUR_NAMESPACE", "START_TIME", "RESP(server)", "REQ(a.b)", "protocol", "PROTOCOL%%PROTOCOL");

export function setFrom(variable: string) {
  return {
    name: `x-var-${variable.replace(/[\W_]/g, "-")}${variable === "protocol" ? "-lower" : ""}`,
    value: `%${variable}%`,
  };
}

const bothWays = (variables: readonly string[]) => ({
  requestHeadersPolicy: { set: variables.map(setFrom) },
  responseHeadersPolicy: { set: variables.map(setFrom) },
});

const HOSTS = [
  ["%REQ(X-S3-Host)%"],
  ["%REQ(absent)%"],
  ["%REQ(X-S3-Host)%.suffix.test"],
  ["%REQ(x_s3_host)%"],
  ["%HOSTNAME%"],
  ["first.test", "last.test"],
  ["name.test", "%REQ(X-S3-Host)%"],
];

export async function headerVariableScenarios(cluster: Cluster): Promise<Scenario[]> {
  const { certificate: cert, key } = await cluster.certificate("client.test");
  const tls = { secretName: "tls", clientValidation: { caSecret: "ca", optionalClientCertificate: true } };
  const ofService = [...VARIABLES, "CONTOUR_SERVICE_NAME", "CONTOUR_SERVICE_PORT"];
  const routes = [
    route("/route", "a", { permitInsecure: true, ...bothWays(VARIABLES) }),
    route("/service", "a", {
      permitInsecure: true,
      services: [{ name: "a", port: 80, ...bothWays(ofService) }],
    }),
  ];
  const rewrites = HOSTS.map((values, index) =>
    route(`/${index}`, "a", {
      requestHeadersPolicy: { set: values.map((value) => ({ name: "Host", value })) },
    }),
  );
  return [
    {
      name: "header variables",
      objects: [site("web/site", "site.test", { tls }, routes)],
      probes: ["/route", "/service"].flatMap((path) =>
        [{ cert, key }, { headers: { "x-var-req-absent-": "forged" } }].map((options) => ({
          url: `https://site.test${path}`,
          options,
        })),
      ),
    },
    {
      name: "a Host from a header",
      objects: [site("web/site", "site.test", {}, rewrites)],
      probes: HOSTS.map((_values, index) => ({
        url: `http://site.test/${index}`,
        options: { headers: { "x-s3-host": "bucket.test" } },
      })),
    },
  ];
}

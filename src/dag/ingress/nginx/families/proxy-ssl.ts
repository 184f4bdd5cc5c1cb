/* TLS to the backend. The family of `backend-protocol` reads these. */
import { CIPHERS } from "../../../../config/ciphers.ts";
import type { UpstreamTls } from "../../../../model/index.ts";
import { quote } from "../../../../model/index.ts";
import { secretKey } from "../../../refs/secrets.ts";
import { caVersionOf, UPSTREAM_CA_REASONS } from "../../../refs/upstream-tls.ts";
import { isHostName } from "../../../text.ts";
import {
  ACCESS_CONTROL,
  exact,
  type Location,
  type NginxContext,
  notServed,
  type Row,
  rough,
  unlessOff,
} from "../family.ts";
import type { AnnotationReader } from "../reader.ts";
import { expandVariables, withConstants } from "../variables.ts";

const [SECRET, VERIFY, NAME] = ["proxy-ssl-secret", "proxy-ssl-verify", "proxy-ssl-name"];
const [PROTOCOLS, CIPHER_LIST] = ["proxy-ssl-protocols", "proxy-ssl-ciphers"];

export const PROXY_SSL_ROWS: Readonly<Record<string, Row>> = {
  [SECRET]: exact(
    "A Secret with `ca.crt`, and perhaps Envoy's own key pair. The other `proxy-ssl-*` need it.",
    ACCESS_CONTROL,
  ),
  [VERIFY]: exact("`on` verifies the backend's certificate. Without the Secret, the paths answer 503.", {
    ...ACCESS_CONTROL,
    isOn: unlessOff,
  }),
  "proxy-ssl-verify-depth": notServed("A chain of any length is accepted"),
  [NAME]: exact("The name that the certificate must have among its DNS names.", ACCESS_CONTROL),
  "proxy-ssl-server-name": exact("`on` sends that name as the SNI."),
  [PROTOCOLS]: exact("TLSv1.2, TLSv1.3 or both, within the administrator's versions."),
  [CIPHER_LIST]: rough("The ciphers for TLS 1.2.", "Only the names of single ciphers that Envoy has count."),
};

/** What nginx calls every backend, and so looks for in a certificate unless it is given a name. */
const DEFAULT_NAME = "upstream_balancer";

export function proxySslSecret(annotations: AnnotationReader, namespace: string): string | undefined {
  const reference = annotations.written(SECRET);
  return reference && SECRET_REFERENCE.test(reference) ? secretKey(reference, namespace) : undefined;
}

const SECRET_REFERENCE = /^(?:[-a-z0-9]{1,63}\/)?[-.a-z0-9]{1,253}$/;

export function readProxySsl(
  annotations: AnnotationReader,
  context: NginxContext,
): (location: Location) => UpstreamTls {
  const verifies = annotations.choice(VERIFY, ["on", "off"]) === "on";
  const reference = annotations.matching(SECRET, SECRET_REFERENCE, "the name of a Secret");
  if (!reference) {
    if (verifies) annotations.reject(VERIFY, `needs ${SECRET}. ingress-nginx would verify nothing`);
    return () => ({ sni: undefined, validation: undefined });
  }
  const { secrets, read, inputs } = context;
  const resolve = (use: "caBundle" | "keyPair"): string | undefined =>
    secrets.resolve(use, reference, context, annotations.at(SECRET), UPSTREAM_CA_REASONS);
  const ca = resolve("caBundle") ?? "";
  const clientKeyPair = ca && read(inputs.secrets, ca)?.data["tls.key"] ? resolve("keyPair") : undefined;
  const sendsName = annotations.choice("proxy-ssl-server-name", ["on", "off"]) === "on";
  const parameters = readParameters(annotations);
  return (location) => {
    const name = verifies || sendsName ? readName(annotations, location) : DEFAULT_NAME;
    const validation = verifies
      ? { ca, caVersion: ca && caVersionOf(ca, context), subjectNames: [name] }
      : undefined;
    return { sni: sendsName ? name : undefined, validation, clientKeyPair, parameters };
  };
}

function readName(annotations: AnnotationReader, { host, variables }: Location): string {
  const written = annotations.written(NAME);
  if (!written) return DEFAULT_NAME;
  const value = expandVariables(written, withConstants(variables, { host }));
  const name =
    typeof value === "string" ? "" : value.map((part) => ("text" in part ? part.text : "$")).join("");
  if (isHostName(name.toLowerCase().replaceAll("_", "x")) && !name.includes("*")) return name;
  return annotations.reject(NAME, `${quote(written)} is not one host name`) ?? DEFAULT_NAME;
}

function readParameters(annotations: AnnotationReader): UpstreamTls["parameters"] {
  const listed = annotations.text(PROTOCOLS)?.split(/\s+/);
  const versions = (["1.2", "1.3"] as const).filter((version) => listed?.includes(`TLSv${version}`));
  if (listed && versions.length === 0) annotations.reject(PROTOCOLS, "has neither TLSv1.2 nor TLSv1.3");
  const names = annotations.text(CIPHER_LIST)?.split(/[:, ]+/);
  const cipherSuites = CIPHERS.filter((cipher) => names?.includes(cipher));
  if (names && cipherSuites.length === 0) annotations.reject(CIPHER_LIST, "names no cipher that Envoy has");
  return versions.length + cipherSuites.length > 0 ? { versions, cipherSuites } : undefined;
}

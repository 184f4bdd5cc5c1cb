import type { ClientCertificate, ClientValidation, HeaderValue } from "../../../../model/index.ts";
import { digest } from "../../../../proto/resource.ts";
import type { CiphersOption, ClientsOption } from "../../../hosts/ingress-tls.ts";
import { joinCaBundles, type Reasons, secretKey } from "../../../refs/secrets.ts";
import { regexFault } from "../../../text.ts";
import { selectCiphers } from "../cipher-list.ts";
import { type Effect, exact, type Family, type NginxContext } from "../family.ts";
import type { AnnotationReader } from "../reader.ts";
import { expandVariables } from "../variables.ts";

const SECRET = "auth-tls-secret";
const VERIFIES_CLIENTS = { controlsAccess: true, isHostWide: true };

export const clientCertificates: Family = {
  rows: {
    [SECRET]: exact(
      "Clients need a certificate from its `ca.crt` that its `ca.crl` does not revoke, or get 400, on plain HTTP too. It holds for the namespace's paths on the host. The backend gets `ssl-client-verify`, `ssl-client-subject-dn` and `ssl-client-issuer-dn`.",
      VERIFIES_CLIENTS,
    ),
    "auth-tls-verify-client": exact(
      "`optional` admits a client with no certificate, `optional_no_ca` one with any, and `off` asks for none.",
      VERIFIES_CLIENTS,
    ),
    "auth-tls-match-cn": exact("An RE2 regex that the subject must contain, or 403.", VERIFIES_CLIENTS),
    "auth-tls-verify-depth": exact("How many intermediate CAs there may be. 1 by default."),
    "auth-tls-pass-certificate-to-upstream": exact("The backend gets it in `ssl-client-cert`, URL-encoded."),
    "auth-tls-error-page": exact("A URL to redirect to, in place of the 400."),
    "ssl-ciphers": exact("Chooses the host's TLS 1.2 ciphers among those of `tls.cipher-suites`."),
    "ssl-prefer-server-ciphers": exact("`false` lets the client's order decide."),
  },
  references(annotations, namespace) {
    const reference = annotations.written(SECRET);
    return [reference && secretKey(reference, namespace)];
  },
  parse(annotations, context) {
    const mode =
      annotations.choice("auth-tls-verify-client", ["on", "off", "optional", "optional_no_ca"]) ?? "on";
    const clients = mode === "off" ? undefined : readClients(MODES[mode], annotations, context);
    const ciphers = readCiphers(annotations, context);
    const isOff = mode === "off" && annotations.written(SECRET);
    return {
      ...(isOff && WITHOUT_CERTIFICATE),
      onHost: { ...(clients && { clients }), ...(ciphers && { ciphers }) },
    };
  },
};

const MODES = { on: "required", optional: "optional", optional_no_ca: "unverified" } as const;

const WITHOUT_CERTIFICATE: Effect = {
  policy: {
    headers: {
      request: {
        set: [{ name: "ssl-client-verify", value: [{ text: "NONE" }] }],
        remove: ["ssl-client-subject-dn", "ssl-client-issuer-dn", "ssl-client-cert"],
      },
    },
  },
};

function readClients(
  mode: ClientCertificate["mode"],
  annotations: AnnotationReader,
  context: NginxContext,
): ClientsOption | undefined {
  const reference = annotations.written(SECRET);
  if (!reference) {
    // Another Ingress may name the Secret for the host, and ingress-nginx then ignores these too.
    for (const name of ["auth-tls-verify-client", "auth-tls-match-cn"].filter((one) =>
      annotations.written(one),
    ))
      annotations.at(name).warn("SpecError/IgnoredField", `does nothing without ${SECRET} on this Ingress`);
    return undefined;
  }
  const validation = readValidation(reference, annotations, context);
  const policy = {
    mode,
    subjectRegex: readSubject(annotations),
    errorPage: annotations.value("auth-tls-error-page", parseUrl, "an http or https URL"),
    isForwarded: annotations.flag("auth-tls-pass-certificate-to-upstream"),
  };
  return (
    validation && {
      at: annotations.at(SECRET).path,
      validation,
      policy: { trust: validation.trust, ...policy },
    }
  );
}

const REASONS: Reasons = {
  undelegated: "TLSError/DelegationNotPermitted",
  unusable: "TLSError/ClientValidationInvalid",
};

function readValidation(
  reference: string,
  annotations: AnnotationReader,
  context: NginxContext,
): (ClientValidation & { readonly trust: string }) | undefined {
  const { read, secrets, inputs } = context;
  const findings = annotations.at(SECRET);
  const bundle = secrets.resolve("caBundle", reference, context, findings, REASONS);
  if (!bundle) return undefined;
  const hasCrl = read(inputs.secrets, bundle)?.data["ca.crl"];
  const revoked = hasCrl && secrets.resolve("revocations", reference, context, findings, REASONS);
  if (hasCrl && !revoked) return undefined;
  const ca = joinCaBundles(revoked ? [bundle, revoked] : [bundle]);
  const trusted = read(secrets.trustedCas, ca);
  // Envoy counts the root too.
  const maxDepth = (annotations.integer("auth-tls-verify-depth", 0, 99) ?? 1) + 1;
  const trust = digest(JSON.stringify([trusted, maxDepth]));
  return { ca, trusted, maxDepth, trust, isOptional: true, acceptsUntrusted: true, forwarded: undefined };
}

/** Envoy matches the whole text. */
function readSubject(annotations: AnnotationReader): string | undefined {
  const pattern = annotations.written("auth-tls-match-cn");
  if (!pattern) return undefined;
  const whole = `.*(?:${pattern}).*`;
  const fault =
    pattern.length > 1024 ? "is over 1024 characters" : (regexFault(pattern) ?? regexFault(whole));
  return fault ? annotations.reject("auth-tls-match-cn", fault) : whole;
}

function parseUrl(text: string): HeaderValue | undefined {
  const value = /^https?:\/\/[-\w.~/:,?&=%#@+$]{1,2048}$/.test(text) ? expandVariables(text) : undefined;
  return typeof value === "string" ? undefined : value;
}

function readCiphers(annotations: AnnotationReader, { settings }: NginxContext): CiphersOption | undefined {
  const list = annotations.written("ssl-ciphers");
  const chosen = list && list.length <= 4096 ? selectCiphers(list, settings.envoy.tls.cipherSuites) : [];
  if (list && chosen.length === 0) annotations.reject("ssl-ciphers", "selects none of tls.cipher-suites");
  const prefersClient =
    annotations.written("ssl-prefer-server-ciphers") && !annotations.flag("ssl-prefer-server-ciphers", true);
  if (chosen.length === 0 && !prefersClient) return undefined;
  return {
    at: annotations.at(list ? "ssl-ciphers" : "ssl-prefer-server-ciphers").path,
    handshake: {
      ...(chosen.length > 0 && { cipherSuites: chosen }),
      ...(prefersClient && { prefersClientCiphers: true }),
    },
  };
}

import type { UpstreamValidation as ValidationSpec } from "../../api/index.ts";
import { SYSTEM_CA, type UpstreamTls, type UpstreamValidation } from "../../model/index.ts";
import { digest } from "../../proto/resource.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import type { Reasons } from "./secrets.ts";

export const UPSTREAM_CA_REASONS: Reasons = {
  undelegated: "TLSError/CACertificateNotDelegated",
  unusable: "ServiceError/TLSUpstreamValidation",
};

/** `findings` is at the parent field of `validation`. */
export function readUpstreamTls(
  validation: ValidationSpec | undefined,
  sni: string | undefined,
  context: Context,
  findings: Findings,
): UpstreamTls {
  return {
    sni,
    validation: validation && readValidation(validation, context, findings.at("validation")),
    clientKeyPair: readClientKeyPair(context, findings),
  };
}

export function readValidation(
  spec: ValidationSpec,
  context: Context,
  findings: Findings,
  reasons: Reasons = UPSTREAM_CA_REASONS,
): UpstreamValidation {
  const ca = context.secrets.resolve("caBundle", spec.caSecret, context, findings.at("caSecret"), reasons);
  const subjectNames = spec.subjectNames?.length ? spec.subjectNames : [spec.subjectName];
  if (subjectNames[0] !== spec.subjectName || subjectNames.includes("")) {
    findings
      .at("subjectNames")
      .error(reasons.unusable, "must start with subjectName and contain no empty name");
  }
  // Without a CA bundle an error was reported, so the route that uses this is held.
  return { ca: ca ?? "", caVersion: ca && caVersionOf(ca, context), subjectNames };
}

/** Undefined for the CAs of Envoy's machine, whose content we do not know. */
export function caVersionOf(
  ca: string,
  { read, secrets }: Pick<Context, "read" | "secrets">,
): string | undefined {
  return ca === SYSTEM_CA ? undefined : digest(read(secrets.trustedCas, ca)?.cas.join() ?? "");
}

function readClientKeyPair({ read, secrets, settings }: Context, findings: Findings): string | undefined {
  const key = settings.routing.clientCertificate;
  const fault = key && read(secrets.keyPairHealth, key)?.fault;
  if (!fault) return key;
  return findings.error(
    "TLSError/SecretNotValid",
    `the administrator's tls.envoy-client-certificate cannot be used: ${fault}`,
  );
}

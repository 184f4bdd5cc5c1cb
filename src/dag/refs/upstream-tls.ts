import type { UpstreamValidation as ValidationSpec } from "../../api/index.ts";
import type { UpstreamTls, UpstreamValidation } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import type { Reasons } from "./secrets.ts";

const OF_SERVICES: Reasons = {
  undelegated: "TLSError/CACertificateNotDelegated",
  unusable: "ServiceError/TLSUpstreamValidation",
};

/** `findings` are those of the field that holds `validation`. */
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
  reasons: Reasons = OF_SERVICES,
): UpstreamValidation {
  const authority = context.secrets.resolve(
    "caBundle",
    spec.caSecret,
    context,
    findings.at("caSecret"),
    reasons,
  );
  const subjectNames = spec.subjectNames?.length ? spec.subjectNames : [spec.subjectName];
  if (subjectNames[0] !== spec.subjectName || subjectNames.includes("")) {
    findings.at("subjectNames").error(reasons.unusable, "must start with subjectName and hold no empty name");
  }
  // Without an authority an error stands, and whatever uses this is held.
  return { ca: authority ?? "", subjectNames };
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

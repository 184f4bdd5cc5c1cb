import type { ClientValidation as ClientValidationSpec, TLSSpec, VirtualHostSpec } from "../../api/index.ts";
import type { ClientValidation, Termination } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { readVersions } from "../hosts/tls-versions.ts";
import { joinCaBundles, type Reasons, SERVER_CERTIFICATE_REASONS } from "../refs/secrets.ts";

/** Returns undefined on any error, so that HTTPS is never served with less protection than the spec asks for. */
export function readTermination(tls: TLSSpec, context: Context, findings: Findings): Termination | undefined {
  const versions = readVersions(
    [tls.minimumProtocolVersion, findings.at("minimumProtocolVersion")],
    [tls.maximumProtocolVersion, findings.at("maximumProtocolVersion")],
    context,
  );
  const keyPair = readKeyPair(tls, context, findings);
  const clients = findings.at("clientValidation");
  if (tls.passthrough && tls.clientValidation)
    clients.error(
      "TLSError/TLSIncompatibleFeatures",
      "cannot be used with passthrough, where Envoy sees no certificate",
    );
  const clientValidation =
    tls.clientValidation && readClientValidation(tls.clientValidation, context, clients);
  return keyPair && !findings.hasError ? { keyPairs: [keyPair], clientValidation, ...versions } : undefined;
}

const OF_CLIENTS: Reasons = {
  undelegated: "TLSError/DelegationNotPermitted",
  unusable: "TLSError/ClientValidationInvalid",
};

function readClientValidation(
  spec: ClientValidationSpec,
  context: Context,
  findings: Findings,
): ClientValidation {
  const { caSecret, crlSecret, skipClientCertValidation: acceptsUntrusted = false } = spec;
  if (!caSecret && !acceptsUntrusted)
    findings.error(OF_CLIENTS.unusable, "needs caSecret, or skipClientCertValidation");
  if (crlSecret && acceptsUntrusted)
    findings
      .at("crlSecret")
      .warn("TLSError/IgnoredField", "rejects no client when set with skipClientCertValidation");
  const ca =
    caSecret && context.secrets.resolve("caBundle", caSecret, context, findings.at("caSecret"), OF_CLIENTS);
  const revoked =
    crlSecret &&
    context.secrets.resolve("revocations", crlSecret, context, findings.at("crlSecret"), OF_CLIENTS);
  const bundle = ca && joinCaBundles(revoked ? [ca, revoked] : [ca]);
  return {
    ca: bundle,
    trusted: bundle ? context.read(context.secrets.trustedCas, bundle) : undefined,
    isOptional: spec.optionalClientCertificate ?? false,
    acceptsUntrusted,
    onlyVerifyLeafCrl: spec.crlOnlyVerifyLeafCert,
    forwarded: spec.forwardClientCertificate,
  };
}

/** Whether clients that send no SNI may reach the host. `findings` are those of `enableFallbackCertificate`. */
export function mayUseFallback(
  { tls, authorization, jwtProviders }: VirtualHostSpec,
  hasTcpProxy: boolean,
  context: Context,
  findings: Findings,
): boolean {
  if (
    tls?.clientValidation ||
    tls?.passthrough ||
    authorization?.extensionRef?.name ||
    jwtProviders?.length ||
    hasTcpProxy
  ) {
    findings.error(
      "TLSError/TLSIncompatibleFeatures",
      "cannot be used with clientValidation, authorization, jwtProviders, passthrough or tcpproxy, which all need the SNI",
    );
  }
  const secret = context.settings.routing.fallbackCertificate;
  if (secret)
    context.secrets.resolve("keyPair", secret, context, findings, {
      undelegated: "TLSError/FallbackNotDelegated",
      unusable: "TLSError/FallbackNotValid",
    });
  else
    findings.error("TLSError/FallbackNotPresent", "needs the administrator to set tls.fallback-certificate");
  warnOfWiderVersions(tls, context, findings);
  return !findings.hasError;
}

/** All hosts share one filter chain for such clients. */
function warnOfWiderVersions(tls: TLSSpec | undefined, { settings }: Context, findings: Findings): void {
  const { minimumVersion, maximumVersion } = settings.envoy.tls;
  const narrowed = [
    ...(tls?.minimumProtocolVersion === "1.3" && minimumVersion !== "1.3" ? ["minimumProtocolVersion"] : []),
    ...(tls?.maximumProtocolVersion === "1.2" && maximumVersion !== "1.2" ? ["maximumProtocolVersion"] : []),
  ];
  for (const field of narrowed)
    findings.warn(
      "TLSError/IgnoredField",
      `lets a client that sends no SNI use TLS ${minimumVersion} to ${maximumVersion}, whatever ${field} says`,
    );
}

function readKeyPair(tls: TLSSpec, context: Context, findings: Findings): string | undefined {
  const { secretName = "", passthrough = false } = tls;
  const hasSecret = secretName.trim() !== "";
  if (hasSecret === passthrough) {
    return findings.error("TLSError/TLSConfigNotValid", "needs exactly one of secretName and passthrough");
  }
  if (!hasSecret) return undefined;
  return context.secrets.resolve(
    "keyPair",
    secretName,
    context,
    findings.at("secretName"),
    SERVER_CERTIFICATE_REASONS,
  );
}

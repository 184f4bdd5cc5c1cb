import type { TLSSpec } from "../../api/index.ts";
import { quote, type Termination, type TlsVersion } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import type { Context } from "./context.ts";
import { refuseUnbuilt } from "./unbuilt.ts";

/** Gives nothing when anything is wrong: HTTPS is never served with less than was asked for. */
export function readTermination(tls: TLSSpec, context: Context, findings: Findings): Termination | undefined {
  refuseUnbuilt(tls, ["passthrough", "clientValidation"], "TLSError/NotImplemented", findings);
  const versions = readVersions(tls, context, findings);
  const keyPair = readKeyPair(tls, context, findings);
  return keyPair && !findings.hasError ? { keyPairs: [keyPair], ...versions } : undefined;
}

/** A host may narrow the administrator's range, and not widen it. */
function readVersions(tls: TLSSpec, context: Context, findings: Findings): Omit<Termination, "keyPairs"> {
  const allowed = context.settings.envoy.tls;
  const lowest = readVersion(tls.minimumProtocolVersion, findings.at("minimumProtocolVersion"));
  const highest = readVersion(tls.maximumProtocolVersion, findings.at("maximumProtocolVersion"));
  const minimumVersion = lowest === "1.3" ? lowest : allowed.minimumVersion;
  const maximumVersion = highest === "1.2" ? highest : allowed.maximumVersion;
  if (minimumVersion > maximumVersion) {
    const range = `${allowed.minimumVersion} to ${allowed.maximumVersion}`;
    findings
      .at(lowest === "1.3" ? "minimumProtocolVersion" : "maximumProtocolVersion")
      .error(
        "TLSError/TLSConfigNotValid",
        `leaves no version of TLS to use; the administrator allows ${range}`,
      );
  }
  return { minimumVersion, maximumVersion };
}

function readKeyPair(tls: TLSSpec, context: Context, findings: Findings): string | undefined {
  const { secretName = "", passthrough = false } = tls;
  const hasSecret = secretName.trim() !== "";
  if (hasSecret === passthrough) {
    return findings.error("TLSError/TLSConfigNotValid", "needs exactly one of secretName and passthrough");
  }
  if (!hasSecret) return undefined;
  return context.secrets.resolveKeyPair(
    context.read,
    secretName,
    context.namespace,
    findings.at("secretName"),
  );
}

function readVersion(written: string | undefined, findings: Findings): TlsVersion | undefined {
  if (!written) return undefined;
  if (written === "1.2" || written === "1.3") return written;
  return findings.warn(
    "TLSError/IgnoredField",
    `${quote(written)} is neither 1.2 nor 1.3, so the default holds`,
  );
}

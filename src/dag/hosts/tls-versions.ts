import { quote, type Termination, type TlsVersion } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";

/** A version as written, and the findings of its field. */
type Written = readonly [text: string | undefined, findings: Findings];

/** A host may narrow the administrator's range, and not widen it. */
export function readVersions(
  minimum: Written,
  maximum: Written,
  { settings }: Context,
): Pick<Termination, "minimumVersion" | "maximumVersion"> {
  const allowed = settings.envoy.tls;
  const [lowest, highest] = [readVersion(...minimum), readVersion(...maximum)];
  const minimumVersion = lowest === "1.3" ? lowest : allowed.minimumVersion;
  const maximumVersion = highest === "1.2" ? highest : allowed.maximumVersion;
  if (minimumVersion > maximumVersion) {
    const [, findings] = lowest === "1.3" ? minimum : maximum;
    findings.error(
      "TLSError/TLSConfigNotValid",
      `leaves no version of TLS to use; the administrator allows ${allowed.minimumVersion} to ${allowed.maximumVersion}`,
    );
  }
  return { minimumVersion, maximumVersion };
}

function readVersion(written: string | undefined, findings: Findings): TlsVersion | undefined {
  if (!written) return undefined;
  if (written === "1.2" || written === "1.3") return written;
  return findings.warn(
    "TLSError/IgnoredField",
    `${quote(written)} is neither 1.2 nor 1.3, so the default applies`,
  );
}

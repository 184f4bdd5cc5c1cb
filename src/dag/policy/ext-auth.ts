import { type Authorization, objectKey } from "../../api/index.ts";
import { type ExtAuthServer, extAuthSettingsOf, headerNameMatches, quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import type { GuardContext } from "../httpproxy/host-policy.ts";
import { boundTimeout } from "../limits.ts";
import { whyUnusable } from "../refs/extension-services.ts";
import { readTimeout } from "./timeouts.ts";

const KNOWN_VERSION = "projectcontour.io/v1alpha1";

/** A host's own server. `findings` are those of `authorization`. */
export function readAuthorizer(
  spec: Authorization,
  context: GuardContext,
  findings: Findings,
): ExtAuthServer | undefined {
  const { apiVersion = KNOWN_VERSION, namespace = context.namespace, name = "" } = spec.extensionRef ?? {};
  const reference = findings.at("extensionRef");
  if (apiVersion !== KNOWN_VERSION)
    reference.at("apiVersion").error("AuthError/AuthBadResourceVersion", `must be ${KNOWN_VERSION}`);

  const key = objectKey(namespace, name);
  const extension = context.read(context.extensions, key);
  const { upstream, responseTimeout } = extension ?? {};
  if (!upstream) {
    reference.error(
      "AuthError/ExtensionServiceNotFound",
      `ExtensionService ${quote(key)} ${whyUnusable(extension, context)}`,
    );
  } else if (!upstream.http2 && spec.serviceType !== "http") {
    reference.error(
      "AuthError/AuthPolicyNotValid",
      `ExtensionService ${quote(key)} speaks HTTP/1.1, which needs serviceType: http`,
    );
  }

  const field = findings.at("responseTimeout");
  const written = readTimeout(spec.responseTimeout, field, "AuthError/AuthResponseTimeoutInvalid");
  const timeout =
    boundTimeout(written, "authorization", context.limits, field, responseTimeout) ?? responseTimeout;
  checkHttpSettings(spec, findings.at("httpSettings"));
  return upstream && { ...extAuthSettingsOf(spec), upstream, timeout };
}

function checkHttpSettings({ serviceType, httpSettings }: Authorization, findings: Findings): void {
  if (!httpSettings) return;
  if (serviceType !== "http") findings.warn("SpecError/IgnoredField", "needs serviceType: http");
  if (!/^(\/[!-~]*)?$/.test(httpSettings.pathPrefix ?? ""))
    findings.at("pathPrefix").error("AuthError/AuthPolicyNotValid", "must start with / and hold no space");
  for (const field of ["allowedAuthorizationHeaders", "allowedUpstreamHeaders"] as const) {
    for (const [index, entry] of (httpSettings[field] ?? []).entries()) {
      if (headerNameMatches([entry]).length !== 1)
        findings
          .at(field, index)
          .error("AuthError/AuthBadAllowedHeader", "needs exactly one of exact, prefix, suffix and contains");
    }
  }
}

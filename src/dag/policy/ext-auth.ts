import type { AuthPolicy } from "../../api/index.ts";
import { type Authorization, objectKey } from "../../api/index.ts";
import type { ExtAuth, PolicyUpstream, Requirement, Scheme } from "../../model/index.ts";
import {
  compareText,
  type ExtAuthServer,
  extAuthSettingsOf,
  headerNameMatches,
  quote,
} from "../../model/index.ts";
import type { ClusterContext, Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { boundCount, boundTimeout, deniedBy } from "../limits.ts";
import { whyUnusable } from "../refs/extension-services.ts";
import { resolveConfiguredService } from "./configured-services.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import type { PolicyLayer, Setting } from "./layer.ts";
import { clientRequirement, Invalid } from "./layer.ts";
import { readTimeout } from "./timeouts.ts";

export const extAuth: PolicyDescriptor<ExtAuth> = {
  name: "authorization",
  fields: ["authorization", "authPolicy"],
  controlsAccess: true,
  requirements: ({ context }) => requirementsOf(context),
  upstreams: ({ server }) => [server],
  copiedToRoutes: ({ authorization }) => authorization?.authPolicy,
  describe: () => "the host's authorization server",
};

export const globalExtAuth: PolicyDescriptor<ExtAuth> = {
  ...extAuth,
  copiedToRoutes: undefined,
  describe: () => "the administrator's authorization server",
};

/** A server may decide by the context, so each of its entries is a requirement. */
function requirementsOf(context: ExtAuth["context"]): Requirement[] {
  return [[], ...context].map((entry) => clientRequirement(extAuth.name, entry));
}

/** The authorization servers that a host's routes can use. */
export interface HostExtAuth {
  readonly own?: Setting<PolicyUpstream>;
  readonly global?: Setting<PolicyUpstream>;
  /** The administrator's server is asked in addition to the host's own. */
  readonly keepsGlobal?: boolean;
  /** The server speaks HTTP, which cannot carry a context. */
  readonly isHttp?: boolean;
  /** For the routes that have none. */
  readonly authPolicy?: AuthPolicy | undefined;
}

export function administratorsExtAuth(context: ClusterContext): HostExtAuth {
  const { authPolicy, serviceType } = context.settings.envoy.extensionServices.authorization ?? {};
  return {
    global: resolveConfiguredService("authorization", context),
    authPolicy,
    isHttp: serviceType === "http",
  };
}

/** A host's own server is asked on HTTPS only, where it replaces the administrator's. */
export function extAuthLayer(
  host: HostExtAuth,
  ofRoute: AuthPolicy | undefined,
  permitInsecure: boolean,
): PolicyLayer {
  if ((ofRoute ?? host.authPolicy)?.disabled) return { extAuth: false, globalExtAuth: false };
  const entries = Object.entries({ ...host.authPolicy?.context, ...ofRoute?.context });
  const context = entries.sort(([a], [b]) => compareText(a, b));
  const use = (server: Setting<PolicyUpstream>, onlyOn?: Scheme): Setting<ExtAuth> =>
    server instanceof Invalid
      ? new Invalid(server.message, server.code, requirementsOf(context))
      : server && { server, context, onlyOn };
  const replacesGlobal = host.own && !host.keepsGlobal;
  return {
    extAuth: use(host.own, "https"),
    globalExtAuth: replacesGlobal ? permitInsecure && use(host.global, "http") : use(host.global),
  };
}

export function readAuthPolicy(
  policy: AuthPolicy | undefined,
  { limits }: Context,
  findings: Findings,
): AuthPolicy | undefined {
  if (!policy?.disabled || limits.features.disableAuthorization) return policy;
  findings
    .at("disabled")
    .warn("LimitError/FeatureDenied", `${deniedBy("disableAuthorization")}, so requests are checked`);
  return { ...policy, disabled: false };
}

const KNOWN_VERSION = "projectcontour.io/v1alpha1";

/** A host's own server. `findings` are those of `authorization`. */
export function readExtAuthServer(
  spec: Authorization,
  context: Context,
  findings: Findings,
): ExtAuthServer | undefined {
  const { apiVersion = KNOWN_VERSION, namespace = context.namespace, name = "" } = spec.extensionRef ?? {};
  const reference = findings.at("extensionRef");
  if (apiVersion !== KNOWN_VERSION)
    reference.at("apiVersion").error("AuthError/AuthBadResourceVersion", `must be ${KNOWN_VERSION}`);

  const key = objectKey(namespace, name);
  if (namespace !== context.namespace && !context.limits.features.crossNamespaceExtensionService)
    return reference
      .at("namespace")
      .error(
        "LimitError/FeatureDenied",
        `another namespace's ExtensionService ${deniedBy("crossNamespaceExtensionService")}`,
      );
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
  const withRequestBody = boundBody(
    spec.withRequestBody,
    context,
    findings.at("withRequestBody", "maxRequestBytes"),
  );
  return upstream && { ...extAuthSettingsOf({ ...spec, withRequestBody }), upstream, timeout };
}

type RequestBody = Authorization["withRequestBody"];

/** Never zero, which would mean the default size. */
export function boundBody(body: RequestBody, { limits }: Context, findings: Findings): RequestBody {
  if (!body) return undefined;
  return {
    ...body,
    maxRequestBytes: boundCount(body.maxRequestBytes, "authorizationBodyBytes", limits, findings) || 1,
  };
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

/* A route's access controls. Some name the root's JWT providers and authorization server, so they are resolved for each host. */
import type { AuthPolicy, RouteSpec } from "../../api/index.ts";
import { asHeld, type JwtRequirement, quote, type Route } from "../../model/index.ts";
import type { Context } from "../context.ts";
import { Findings } from "../findings.ts";
import { deniedBy } from "../limits.ts";
import { extAuthLayer, type HostExtAuth, readAuthPolicy } from "../policy/ext-auth.ts";
import { withoutForwarding } from "../policy/index.ts";
import { requireJwt } from "../policy/jwt.ts";
import { attempt, Invalid, type PolicyLayer, type Setting } from "../policy/layer.ts";
import { mergePolicy } from "../policy/merge.ts";
import type { AppliedPolicy } from "../policy/route-policy.ts";
import type { RootPolicy } from "./host-policy.ts";

export interface RoutePolicySpec {
  readonly layer: PolicyLayer;
  /** The name of the JWT provider. */
  readonly jwtProvider?: Setting<string>;
  /** A redirect or a direct response that says nothing of JWTs. */
  readonly skipsDefaultProvider?: boolean;
  readonly authPolicy?: AuthPolicy | undefined;
  /** The limits forbid `permitInsecure` to bypass the access controls that only HTTPS has. */
  readonly mustAuthorize?: boolean;
}

export function readRoutePolicy(
  spec: RouteSpec,
  layer: PolicyLayer,
  context: Context,
  findings: Findings,
): RoutePolicySpec {
  const isLocalReply =
    !spec.services?.length && Boolean(spec.requestRedirectPolicy || spec.directResponsePolicy);
  // Envoy takes the descriptors from a route's action, which a redirect or a direct response lacks.
  if (isLocalReply && spec.rateLimitPolicy?.global?.descriptors)
    findings
      .at("rateLimitPolicy", "global")
      .warn("RouteError/IgnoredField", "only affects a route with services");
  const provider = attempt(findings.at("jwtVerificationPolicy"), "the route", (own) =>
    readProviderName(spec, context, own),
  );
  return {
    layer: isLocalReply ? { ...withoutForwarding(layer), globalRateLimit: false } : layer,
    authPolicy: readAuthPolicy(spec.authPolicy, context, findings.at("authPolicy")),
    // As in Contour, the host's default provider leaves out a redirect or a direct response.
    jwtProvider: provider ?? (isLocalReply ? false : undefined),
    skipsDefaultProvider: isLocalReply && provider === undefined && !spec.jwtVerificationPolicy?.disabled,
    mustAuthorize: !context.limits.features.disableAuthorization,
  };
}

function readProviderName(
  { jwtVerificationPolicy: { require: name, disabled } = {} }: RouteSpec,
  { limits }: Context,
  findings: Findings,
): string | false | undefined {
  if (name && disabled)
    return findings.error(
      "JWTVerificationError/InvalidJWTVerificationPolicy",
      "sets both require and disabled; keep one",
    );
  if (!disabled) return name || undefined;
  if (limits.features.disableAuthorization) return false;
  return findings
    .at("disabled")
    .warn(
      "LimitError/FeatureDenied",
      `${deniedBy("disableAuthorization")}, so the host's default provider applies`,
    );
}

/** Resolves the route's policy on this root's host, and merges the two. */
export function withRootPolicy(
  route: Route,
  spec: RoutePolicySpec,
  root: RootPolicy,
  belowHost: readonly AppliedPolicy[],
): Route {
  const findings = new Findings(route.at);
  const jwt = resolveJwt(spec.jwtProvider, root, findings.at("jwtVerificationPolicy", "require"));
  if (spec.skipsDefaultProvider && root.jwtProviders?.ofDefault)
    findings
      .at("jwtVerificationPolicy")
      .warn(
        "RouteError/IgnoredField",
        "the host's default JWT provider does not protect a redirect or a direct response; set require, or disabled",
      );
  const host = root.extAuth ?? {};
  const isAuthorized = !(spec.authPolicy ?? host.authPolicy)?.disabled;
  const wouldBypass =
    route.permitInsecure && spec.mustAuthorize && Boolean(jwt || (host.own && isAuthorized));
  if (wouldBypass)
    findings
      .at("permitInsecure")
      .warn(
        "LimitError/FeatureDenied",
        `would bypass authorization, which ${deniedBy("disableAuthorization")}`,
      );
  if (isAuthorized && spec.authPolicy) checkAuthPolicy(spec.authPolicy, host, findings.at("authPolicy"));

  const permitInsecure = route.permitInsecure && !wouldBypass;
  const problems = findings.problems.length > 0 ? [...route.problems, ...findings.problems] : route.problems;
  const checked = { ...route, permitInsecure, problems };
  const layer = { jwt, ...spec.layer, ...extAuthLayer(host, spec.authPolicy, permitInsecure) };
  return mergePolicy(findings.hasError ? asHeld(checked) : checked, root, layer, belowHost);
}

function resolveJwt(
  name: Setting<string>,
  { jwtProviders }: RootPolicy,
  findings: Findings,
): Setting<JwtRequirement> {
  if (typeof name !== "string") return name ?? jwtProviders?.ofDefault;
  const requirement = requireJwt(jwtProviders?.byName.get(name));
  if (requirement) return requirement;
  findings.error(
    "JWTVerificationError/JWTProviderNotDefined",
    `the root's jwtProviders have no ${quote(name)}`,
  );
  return new Invalid(name);
}

function checkAuthPolicy({ context }: AuthPolicy, host: HostExtAuth, findings: Findings): void {
  if (!host.own && !host.global)
    findings.warn("RouteError/IgnoredField", "has no effect, because the host has no authorization server");
  else if (host.isHttp && context)
    findings.at("context").error("AuthError/AuthContextForHTTP", "cannot be sent to a server of type http");
}

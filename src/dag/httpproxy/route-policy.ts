import type { RouteSpec } from "../../api/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { deniedBy } from "../limits.ts";
import { attempt, type Outcome } from "../policy/layer.ts";
import { type Common, readAuthPolicy, readCommon } from "./host-policy.ts";

/** What a route asks of requests, before it is known on which host. */
export interface Wishes extends Common {
  /** A provider's name, or false for none at all. */
  readonly token?: Outcome<string | false>;
  /** It is answered by Envoy, and so needs no token and counts against no global limit. */
  readonly isLocal?: boolean;
  /** `permitInsecure` may not take it out from under a guard that only HTTPS has. */
  readonly mayNotEscape?: boolean;
}

const FORWARDING_GUARDS = [
  "ipAllowPolicy",
  "ipDenyPolicy",
  "jwtVerificationPolicy",
  "rateLimitPolicy",
] as const;

export function readWishes(written: RouteSpec, context: Context, findings: Findings): Wishes {
  const isLocal =
    !written.services?.length && Boolean(written.requestRedirectPolicy || written.directResponsePolicy);
  const spec = { ...written };
  for (const field of FORWARDING_GUARDS.filter((name) => isLocal && spec[name])) {
    findings.at(field).warn("RouteError/IgnoredField", "only affects a route with services");
    spec[field] = undefined;
  }
  return {
    isLocal,
    ...readCommon(spec, "RouteError/RateLimitPolicyNotValid", "the route", context, findings),
    authPolicy: readAuthPolicy(spec.authPolicy, context, findings.at("authPolicy")),
    token: attempt(findings.at("jwtVerificationPolicy"), "the route", (own) => readToken(spec, context, own)),
    mayNotEscape: !context.limits.features.disableAuthorization,
  };
}

function readToken(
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
      `${deniedBy("disableAuthorization")}, so the host's default provider holds`,
    );
}

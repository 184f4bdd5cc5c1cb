/* What a host, and the administrator for every host, ask of requests. */
import type { AuthPolicy, RouteSpec, VirtualHostSpec } from "../../api/index.ts";
import type { Source } from "../../incremental/index.ts";
import type {
  Code,
  Descriptor,
  ExtAuthServer,
  Helper,
  IpFilter,
  LocalRateLimit,
  Role,
} from "../../model/index.ts";
import type { Context } from "../context.ts";
import { Findings } from "../findings.ts";
import { deniedBy } from "../limits.ts";
import { readAuthorizer } from "../policy/ext-auth.ts";
import { readDescriptors, readLocalLimit } from "../policy/global-rate-limit.ts";
import { readAddressFilter } from "../policy/ip-filter.ts";
import { type Issuers, readIssuers } from "../policy/jwt.ts";
import { attempt, Invalid, type Outcome } from "../policy/layer.ts";
import { type Extension, inRole, whyUnusable } from "../refs/extension-services.ts";

export interface GuardContext extends Context {
  readonly extensions: Source<Extension>;
}

/** What a host and a route can both say. A route's takes the place of its host's, but both scripts run. */
export interface Common {
  readonly addresses?: Outcome<IpFilter>;
  readonly localLimit?: Outcome<LocalRateLimit>;
  readonly descriptors?: Outcome<readonly Descriptor[]>;
  readonly script?: Outcome<string>;
  readonly sampling?: number | undefined;
  readonly authPolicy?: AuthPolicy | undefined;
}

export interface HostPolicy extends Common {
  /** Its guards cannot even be read, so nothing on it serves. */
  readonly unknown?: Invalid;
  readonly authorizer?: Outcome<ExtAuthServer>;
  readonly issuers?: Issuers;
  readonly globalAuthorizer?: Outcome<Helper>;
  /** The administrator's server is asked beside the host's own. */
  readonly keepsGlobal?: boolean;
  /** Some server that is asked speaks HTTP, which has no place for a context. */
  readonly lacksContext?: boolean;
  readonly rateLimiter?: Outcome<Helper>;
}

/** What holds on a host that says nothing itself. */
export function administratorsPolicy(context: Omit<GuardContext, "namespace" | "limits">): HostPolicy {
  const { authorization } = context.settings.envoy.extensionServices;
  if (!authorization) return {};
  return {
    globalAuthorizer: configuredHelper(
      "authorization",
      authorization.service,
      authorization.failOpen ?? false,
      context,
    ),
    authPolicy: authorization.authPolicy,
    lacksContext: authorization.serviceType === "http",
  };
}

const MISSING: Readonly<Record<Role, readonly [setting: string, Code]>> = {
  authorization: ["globalExtAuth", "AuthError/ExtensionServiceNotFound"],
  ratelimit: ["rateLimitService", "VirtualHostError/RateLimitServiceNotFound"],
};

/** One that may fail open is simply not asked while it is broken. */
function configuredHelper(
  role: Role,
  key: string,
  failsOpen: boolean,
  context: Omit<GuardContext, "namespace" | "limits">,
): Outcome<Helper> {
  const extension = context.read(context.extensions, key);
  const upstream = extension && inRole(extension, role, context.settings);
  if (upstream) return { upstream, isVital: !failsOpen };
  const [setting, code] = MISSING[role];
  return failsOpen
    ? undefined
    : new Invalid(
        `answers 503 while ExtensionService ${key}, which the administrator's ${setting} names, ${whyUnusable(extension, context)}`,
        code,
      );
}

/** `owner` is the root, in words. `findings` are those of its `virtualhost`. */
export function readHostPolicy(
  spec: VirtualHostSpec,
  owner: string,
  context: GuardContext,
  findings: Findings,
): HostPolicy {
  const base = administratorsPolicy(context);
  const common = readCommon(spec, "VirtualHostError/RateLimitPolicyNotValid", owner, context, findings);
  const { rateLimit } = context.settings.envoy.extensionServices;
  const hasTls = Boolean(spec.tls && !spec.tls.passthrough);
  return {
    ...base,
    ...common,
    ...readAuthorization(spec, base, hasTls, owner, context, findings.at("authorization")),
    issuers:
      spec.jwtProviders &&
      readIssuers(spec.jwtProviders, hasTls, owner, context, findings.at("jwtProviders")),
    descriptors:
      common.descriptors ??
      attempt(new Findings(["rateLimitService"]), "the configuration", (own) =>
        readDescriptors(rateLimit?.defaultPolicy, "VirtualHostError/RateLimitPolicyNotValid", own),
      ),
    rateLimiter: rateLimit && configuredHelper("ratelimit", rateLimit.service, rateLimit.failOpen, context),
  };
}

function readAuthorization(
  { authorization: spec }: VirtualHostSpec,
  base: HostPolicy,
  hasTls: boolean,
  owner: string,
  context: GuardContext,
  findings: Findings,
): HostPolicy {
  if (!spec) return {};
  const { disabled, context: pairs } =
    readAuthPolicy(spec.authPolicy ?? {}, context, findings.at("authPolicy")) ?? {};
  const authPolicy = { disabled, context: pairs ?? base.authPolicy?.context };
  if (!spec.extensionRef?.name) {
    const { authPolicy: _used, extensionRef: _empty, ...rest } = spec;
    if (!context.settings.envoy.extensionServices.authorization)
      findings.warn(
        "SpecError/IgnoredField",
        "guards nothing, because it has no extensionRef and the administrator has no globalExtAuth",
      );
    else
      for (const field of Object.keys(rest))
        findings
          .at(field)
          .warn(
            "SpecError/IgnoredField",
            "needs an extensionRef; the administrator's globalExtAuth has its own",
          );
    return { authPolicy };
  }
  const authorizer = attempt(findings, owner, (own) => {
    if (!hasTls) own.error("AuthError/AuthNotPermitted", "needs the host to end TLS; give tls.secretName");
    if (spec.serviceType === "http" && pairs)
      own
        .at("authPolicy", "context")
        .error("AuthError/AuthContextForHTTP", "cannot reach a server of type http");
    return readAuthorizer(spec, context, own);
  });
  // A server of its own that lets everyone in would be one more way to switch authorization off.
  return {
    authPolicy,
    authorizer,
    keepsGlobal: !context.limits.features.disableAuthorization,
    lacksContext: spec.serviceType === "http",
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

export function readCommon(
  spec: VirtualHostSpec | RouteSpec,
  rateFault: Code,
  owner: string,
  context: Context,
  findings: Findings,
): Common {
  const { rateLimitPolicy: { local, global } = {}, luaPolicy, tracingPolicy } = spec;
  const { rateLimit, tracing } = context.settings.envoy.extensionServices;
  if (global?.descriptors && !rateLimit)
    findings
      .at("rateLimitPolicy", "global")
      .warn("SpecError/IgnoredField", "limits nothing, because the administrator has no rateLimitService");
  if (tracingPolicy && !tracing)
    findings
      .at("tracingPolicy")
      .warn("SpecError/IgnoredField", "has no effect, because the administrator has no tracing");
  const mayScript = context.limits.features.lua;
  return {
    addresses: attempt(findings, owner, (own) => readAddressFilter(spec, own)),
    localLimit: attempt(findings.at("rateLimitPolicy", "local"), owner, (own) =>
      readLocalLimit(local, rateFault, own),
    ),
    descriptors: attempt(findings.at("rateLimitPolicy", "global"), owner, (own) =>
      readDescriptors(global, rateFault, own),
    ),
    // A script may be what keeps strangers out, so its route never serves without it.
    script:
      luaPolicy &&
      attempt(findings.at("luaPolicy"), owner, (own) =>
        mayScript ? luaPolicy.script : own.error("LimitError/FeatureDenied", deniedBy("lua")),
      ),
    sampling: tracing && tracingPolicy && Math.min(Number(tracingPolicy.overallSampling) || 0, 100),
  };
}

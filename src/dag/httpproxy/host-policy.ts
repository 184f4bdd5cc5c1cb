/* The policies of a root's `virtualhost`. */
import type { Authorization, VirtualHostSpec } from "../../api/index.ts";
import type { ChainPolicy, ExtAuthServer } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import {
  administratorsExtAuth,
  extAuthLayer,
  type HostExtAuth,
  readAuthPolicy,
  readExtAuthServer,
} from "../policy/ext-auth.ts";
import { defaultGlobalRateLimit } from "../policy/global-rate-limit.ts";
import { readPolicies } from "../policy/index.ts";
import { type JwtProviders, readJwtProviders } from "../policy/jwt.ts";
import { attempt, Invalid, ifValid } from "../policy/layer.ts";
import { type HostPolicy, sharedByRoutes } from "../policy/merge.ts";

export interface RootPolicy extends HostPolicy {
  readonly extAuth?: HostExtAuth;
  readonly jwtProviders?: JwtProviders | undefined;
  readonly chainPolicy?: ChainPolicy | undefined;
}

/** `owner` names the root, for messages. `findings` are those of its `virtualhost`. */
export function readRootPolicy(
  spec: VirtualHostSpec,
  owner: string,
  context: Context,
  findings: Findings,
): RootPolicy {
  const hasTls = Boolean(spec.tls && !spec.tls.passthrough);
  const written = readPolicies(spec, "host", owner, context, findings);
  const { extAuth, server } = readAuthorization(spec, hasTls, owner, context, findings.at("authorization"));
  const jwtProviders =
    spec.jwtProviders &&
    readJwtProviders(spec.jwtProviders, hasTls, owner, context, findings.at("jwtProviders"));
  const providers = [...(jwtProviders?.byName.values() ?? [])].flatMap((provider) => ifValid(provider) ?? []);
  const layer = {
    globalRateLimit: defaultGlobalRateLimit(context),
    jwt: jwtProviders?.ofDefault,
    ...extAuthLayer(extAuth, undefined, false),
  };
  return {
    layers: [layer, written],
    shared: sharedByRoutes(written),
    extAuth,
    jwtProviders,
    chainPolicy:
      server || providers.length > 0
        ? { extAuthServer: server, jwtProviders: providers.length > 0 ? providers : undefined }
        : undefined,
  };
}

function readAuthorization(
  { authorization: spec }: VirtualHostSpec,
  hasTls: boolean,
  owner: string,
  context: Context,
  findings: Findings,
): { extAuth: HostExtAuth; server?: ExtAuthServer | undefined } {
  const inherited = administratorsExtAuth(context);
  if (!spec) return { extAuth: inherited };
  const written = readAuthPolicy(spec.authPolicy, context, findings.at("authPolicy"));
  const authPolicy = {
    disabled: written?.disabled,
    context: written?.context ?? inherited.authPolicy?.context,
  };
  if (!spec.extensionRef?.name) {
    warnOfMissingServer(spec, context, findings);
    return { extAuth: { ...inherited, authPolicy } };
  }
  const isHttp = spec.serviceType === "http";
  const setting = attempt(findings, owner, (own) => {
    if (!hasTls)
      own.error("AuthError/AuthNotPermitted", "needs the host to terminate TLS; set tls.secretName");
    if (isHttp && written?.context)
      own
        .at("authPolicy", "context")
        .error("AuthError/AuthContextForHTTP", "cannot be sent to a server of type http");
    return readExtAuthServer(spec, context, own);
  });
  const server = ifValid(setting);
  const own =
    setting instanceof Invalid
      ? setting
      : server && { upstream: server.upstream, isRequired: !server.failOpen };
  // Otherwise a host could disable authorization by naming its own server that allows every request.
  const keepsGlobal = !context.limits.features.disableAuthorization;
  return { extAuth: { global: inherited.global, own, authPolicy, keepsGlobal, isHttp }, server };
}

function warnOfMissingServer(spec: Authorization, { settings }: Context, findings: Findings): void {
  const { authPolicy: _used, extensionRef: _empty, ...ignored } = spec;
  if (!settings.envoy.extensionServices.authorization) {
    findings.warn(
      "SpecError/IgnoredField",
      "protects nothing, because it has no extensionRef and the administrator has no globalExtAuth",
    );
    return;
  }
  for (const field of Object.keys(ignored))
    findings
      .at(field)
      .warn("SpecError/IgnoredField", "needs an extensionRef; the administrator's globalExtAuth has its own");
}

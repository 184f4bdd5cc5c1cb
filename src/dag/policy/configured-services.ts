import type { Code, PolicyUpstream, Role } from "../../model/index.ts";
import type { ClusterContext } from "../context.ts";
import { inRole, whyUnusable } from "../refs/extension-services.ts";
import { Invalid } from "./layer.ts";

const REASONS: Readonly<Record<Role, readonly [key: string, Code]>> = {
  authorization: ["globalExtAuth", "AuthError/ExtensionServiceNotFound"],
  ratelimit: ["rateLimitService", "VirtualHostError/RateLimitServiceNotFound"],
};

/** The ExtensionService that the administrator configured for a role. One that may fail open is skipped while it is invalid. */
export function resolveConfiguredService(
  role: Role,
  context: ClusterContext,
): PolicyUpstream | Invalid | undefined {
  const { authorization, rateLimit } = context.settings.envoy.extensionServices;
  const configured = role === "authorization" ? authorization : rateLimit;
  if (!configured) return undefined;
  const extension = context.read(context.extensions, configured.service);
  const upstream = extension && inRole(extension, role, context.settings);
  if (upstream) return { upstream, isRequired: !configured.failOpen };
  if (configured.failOpen) return undefined;
  const [key, code] = REASONS[role];
  const subject = `ExtensionService ${configured.service}, which the administrator's ${key} names,`;
  return new Invalid(`answers 503 while ${subject} ${whyUnusable(extension, context)}`, code);
}

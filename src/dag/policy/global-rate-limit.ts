import type { RateLimitPolicy } from "../../api/index.ts";
import type { GlobalRateLimit } from "../../model/index.ts";
import { type Code, type DescriptorEntry, quote } from "../../model/index.ts";
import type { ClusterContext } from "../context.ts";
import { Findings } from "../findings.ts";
import { isToken } from "../text.ts";
import { resolveConfiguredService } from "./configured-services.ts";
import type { Level, PolicyDescriptor } from "./descriptor.ts";
import type { Setting } from "./layer.ts";
import { attempt, clientRequirement, Invalid } from "./layer.ts";
import { readHeaderCondition } from "./value-conditions.ts";

export const RATE_LIMIT_FAULTS: Readonly<Record<Level, Code>> = {
  host: "VirtualHostError/RateLimitPolicyNotValid",
  route: "RouteError/RateLimitPolicyNotValid",
};

export const globalRateLimit: PolicyDescriptor<GlobalRateLimit> = {
  name: "a global rate limit",
  fields: ["rateLimitPolicy"],
  controlsAccess: true,
  read: ({ rateLimitPolicy }, context, findings, level) =>
    readGlobalRateLimit(rateLimitPolicy?.global, level, context, findings.at("rateLimitPolicy", "global")),
  warnIfIgnored({ rateLimitPolicy }, { envoy }, findings) {
    if (!rateLimitPolicy?.global?.descriptors || envoy.extensionServices.rateLimit) return;
    findings
      .at("rateLimitPolicy", "global")
      .warn("SpecError/IgnoredField", "limits nothing, because the administrator has no rateLimitService");
  },
  requirements: ({ descriptors }) => [clientRequirement(globalRateLimit.name, descriptors)],
  isWaived: "always",
  upstreams: ({ service }) => [service],
  copiedToRoutes: ({ rateLimitPolicy }) => rateLimitPolicy?.global,
  describe: () => "the global rate limit service, or 429",
};

/** For an HTTPProxy's host that has no global rate limit of its own. */
export function defaultGlobalRateLimit(context: ClusterContext): Setting<GlobalRateLimit> {
  const spec = context.settings.envoy.extensionServices.rateLimit?.defaultPolicy;
  return attempt(new Findings(["rateLimitService"]), "the configuration", (own) =>
    readGlobalRateLimit(spec, "host", context, own),
  );
}

function readGlobalRateLimit(
  spec: RateLimitPolicy["global"],
  level: Level,
  context: ClusterContext,
  findings: Findings,
): Setting<GlobalRateLimit> {
  if (spec?.disabled) return false;
  const descriptors = spec?.descriptors?.map(({ entries }, index) =>
    entries.flatMap(
      (entry, place) =>
        readEntry(entry, RATE_LIMIT_FAULTS[level], findings.at("descriptors", index, "entries", place)) ?? [],
    ),
  );
  if (!descriptors) return undefined;
  const service = descriptors.length > 0 && resolveConfiguredService("ratelimit", context);
  return service instanceof Invalid ? service : !!service && { service, descriptors };
}

type EntrySpec = NonNullable<
  NonNullable<RateLimitPolicy["global"]>["descriptors"]
>[number]["entries"][number];

function readEntry(entry: EntrySpec, code: Code, findings: Findings): DescriptorEntry | undefined {
  const { genericKey, requestHeader, requestHeaderValueMatch: match, remoteAddress } = entry;
  if ([genericKey, requestHeader, match, remoteAddress].filter(Boolean).length !== 1) {
    return findings.error(
      code,
      "needs exactly one of genericKey, requestHeader, requestHeaderValueMatch and remoteAddress",
    );
  }
  if (genericKey) return { kind: "constant", key: genericKey.key, value: genericKey.value };
  if (match) {
    const list = findings.at("requestHeaderValueMatch", "headers");
    const tests = (match.headers ?? []).flatMap(
      (test, index) => readHeaderCondition(test, list.at(index)) ?? [],
    );
    return tests.length > 0
      ? { kind: "match", value: match.value, tests, expectsMatch: match.expectMatch }
      : list.error(code, "needs a test of a header");
  }
  if (!requestHeader) return { kind: "address" };
  const { headerName: header, descriptorKey: key } = requestHeader;
  if (isToken(header.replace(/^:/, ""))) return { kind: "header", header, key };
  return findings.at("requestHeader", "headerName").error(code, `${quote(header)} is not a header name`);
}

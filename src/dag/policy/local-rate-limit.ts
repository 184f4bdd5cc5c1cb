import type { Code, LocalRateLimit, PerClient, TokenBucket } from "../../model/index.ts";
import { quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { isToken, LARGEST_UINT32 } from "../text.ts";
import type { PolicyDescriptor, PolicySpec } from "./descriptor.ts";
import { RATE_LIMIT_FAULTS } from "./global-rate-limit.ts";
import { checkName, checkValue, isHost, withoutFraming } from "./header-checks.ts";
import { parseHeaderValue } from "./header-values.ts";
import { readCidr } from "./ip-filter.ts";
import { clientRequirement } from "./layer.ts";

const SECONDS = { second: 1, minute: 60, hour: 3600 } as const;

/** Envoy rejects a status code that is not in its enum. */
export const KNOWN_STATUS = /^(40\d|41[0-7]|42[1-4689]|431|50[0-8]|51[01])$/;

export const localRateLimit: PolicyDescriptor<LocalRateLimit> = {
  name: "a local rate limit",
  fields: ["rateLimitPolicy"],
  controlsAccess: true,
  isSharedByRoutes: true,
  read: ({ rateLimitPolicy }, _context, findings, level) =>
    readLocalRateLimit(
      rateLimitPolicy?.local,
      RATE_LIMIT_FAULTS[level],
      findings.at("rateLimitPolicy", "local"),
    ),
  requirements: ({ requests, periodSeconds, capacity, perClient }) => [
    clientRequirement(localRateLimit.name, [
      requests,
      periodSeconds,
      capacity,
      ...(perClient ? [perClient] : []),
    ]),
  ],
  isWaived: "always",
  describe: ({ requests, periodSeconds, status, perClient }) =>
    `at most ${requests} requests in ${periodSeconds}s${perClient ? ` for each ${perClient.header ?? "client address"}` : ""} on each Envoy, then ${status}`,
};

type LocalSpec = NonNullable<PolicySpec["rateLimitPolicy"]>["local"];

function readLocalRateLimit(spec: LocalSpec, code: Code, findings: Findings): LocalRateLimit | undefined {
  if (!spec) return undefined;
  const { responseStatusCode: status = 429, responseHeadersToAdd = [] } = spec;
  const bucket = readBucket(spec, code, findings);
  if (!KNOWN_STATUS.test(String(status)))
    findings.at("responseStatusCode").error(code, `Envoy does not know the status ${status}`);
  const seen = new Set<string>();
  const headers = responseHeadersToAdd.map(({ name, value }, index) => {
    const entry = findings.at("responseHeadersToAdd", index);
    if (isHost(name)) entry.at("name").error(code, "a response has no Host");
    checkName(name, seen, code, entry.at("name"));
    checkValue(value, code, entry.at("value"));
    return { name: name.toLowerCase(), value: parseHeaderValue(value, new Map()) };
  });
  return {
    ...bucket,
    status,
    headers: withoutFraming(headers, findings.at("responseHeadersToAdd")),
    ...(spec.perClient && {
      perClient: readPerClient(spec.perClient, bucket, code, findings.at("perClient")),
    }),
  };
}

function readBucket(
  { requests, unit, burst = 0 }: Pick<NonNullable<LocalSpec>, "requests" | "unit" | "burst">,
  code: Code,
  findings: Findings,
): TokenBucket {
  if (requests < 1) findings.at("requests").error(code, "must be 1 or more");
  if (burst < 0) findings.at("burst").error(code, "cannot be negative");
  return { requests, periodSeconds: SECONDS[unit], capacity: Math.min(requests + burst, LARGEST_UINT32) };
}

function readPerClient(
  { also, headerName, exemptCIDRs = [] }: NonNullable<NonNullable<LocalSpec>["perClient"]>,
  first: TokenBucket,
  code: Code,
  findings: Findings,
): PerClient {
  if (headerName !== undefined && !isToken(headerName))
    findings.at("headerName").error(code, `${quote(headerName)} is not a header name`);
  if (headerName && exemptCIDRs.length > 0)
    findings.at("exemptCIDRs").error(code, "cannot be used with headerName; keep one");
  const second = also && readBucket(also, code, findings.at("also"));
  if (second && second.periodSeconds <= first.periodSeconds)
    findings.at("also", "unit").error(code, "must be longer than the unit of the first limit");
  return {
    ...(second && { also: second }),
    header: headerName?.toLowerCase(),
    exempt: exemptCIDRs.flatMap(
      (cidr, index) => readCidr(cidr, true, findings.at("exemptCIDRs", index)) ?? [],
    ),
  };
}

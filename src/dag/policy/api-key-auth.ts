import { objectKey, type Secret } from "../../api/index.ts";
import { type ApiKeyAuth, type ApiKeySource, quote } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { sumOf } from "../hosts/size.ts";
import { isToken } from "../text.ts";
import {
  credentialsSecret,
  isReservedHeader,
  listFaults,
  MAX_CREDENTIALS,
  readIdentityHeader,
} from "./credentials.ts";
import type { PolicyDescriptor, PolicySpec } from "./descriptor.ts";
import { clientRequirement } from "./layer.ts";

type ApiKeySpec = NonNullable<PolicySpec["apiKeyAuth"]>;

const SPEC = "APIKeyAuthError/PolicyNotValid";
const SECRET = "APIKeyAuthError/SecretNotValid";
const IGNORED = "APIKeyAuthError/KeyIgnored";

/** Envoy logs a warning of this many bytes for each key, whenever it loads the route. */
const LOGGED_FOR_EACH_KEY = 500;

const DEFAULT_SOURCES: readonly ApiKeySource[] = [{ kind: "header", name: "x-api-key" }];
const KINDS = ["header", "query", "cookie"] as const;

export const apiKeyAuth: PolicyDescriptor<readonly ApiKeyAuth[]> = {
  name: "an API key check",
  fields: ["apiKeyAuth"],
  controlsAccess: true,
  readRoutePolicy: ({ apiKeyAuth: spec }, context, findings) =>
    spec && readApiKeyAuth(spec, context, findings.at("apiKeyAuth")),
  secrets: ({ apiKeyAuth: spec }, namespace) => [spec && objectKey(namespace, spec.secretName)],
  combine: (outer, inner) => [...outer, ...inner],
  requirements: (checks) => checks.map(({ secret }) => clientRequirement(apiKeyAuth.name, secret)),
  addedBytes: (checks) => sumOf(checks, ({ credentials }) => credentials.length) * LOGGED_FOR_EACH_KEY,
  describe: (checks) => `the client must give ${checks.map(describeOne).join(", and ")}, or 401`,
};

function describeOne({ secret, sources }: ApiKeyAuth): string {
  return `a key of Secret ${secret} in ${sources.map(({ kind, name }) => `the ${kind} ${name}`).join(" or ")}`;
}

function readApiKeyAuth(spec: ApiKeySpec, context: Context, findings: Findings): ApiKeyAuth[] | undefined {
  const key = objectKey(context.namespace, spec.secretName);
  const secret = credentialsSecret(key, undefined, context, SECRET, findings.at("secretName"));
  const credentials = secret && readKeys(secret, `Secret ${quote(key)}`, findings.at("secretName"));
  const sources = spec.keySources?.length
    ? spec.keySources.flatMap((source, index) => readSource(source, findings.at("keySources", index)) ?? [])
    : DEFAULT_SOURCES;
  const clientHeader = readIdentityHeader(spec.clientHeader, SPEC, findings.at("clientHeader"));
  if (sources.some(({ kind, name }) => kind === "header" && name === clientHeader))
    findings.at("clientHeader").error(SPEC, "is a header that carries the key; choose another");
  return credentials && [{ secret: key, credentials, sources, clientHeader }];
}

function readSource(
  source: NonNullable<ApiKeySpec["keySources"]>[number],
  findings: Findings,
): ApiKeySource | undefined {
  const [kind, another] = KINDS.filter((one) => source[one] !== undefined);
  if (!kind || another) return findings.error(SPEC, "must have exactly one of header, query and cookie");
  const written = source[kind] ?? "";
  if (!isToken(written)) return findings.at(kind).error(SPEC, `${quote(written)} is not a name`);
  if (kind !== "header") return { kind, name: written };
  const name = written.toLowerCase();
  return isReservedHeader(name)
    ? findings.at(kind).error(SPEC, `${quote(written)} is reserved`)
    : { kind, name };
}

/** An entry that cannot be used admits nobody, so it is only a warning. */
function readKeys(
  { data, isAssumed }: Secret,
  subject: string,
  findings: Findings,
): ApiKeyAuth["credentials"] | undefined {
  const clients = Object.keys(data).sort();
  if (clients.length > MAX_CREDENTIALS)
    return findings.error(SECRET, `${subject} has over ${MAX_CREDENTIALS} keys`);
  const clientsByKey = new Map<string, string>();
  const faults: string[] = [];
  for (const client of clients) {
    // A key that was read from a file often ends in a line break.
    const key = data[client]?.trim() ?? "";
    const earlier = clientsByKey.get(key);
    if (!/^[!-~]+$/.test(key)) faults.push(`${quote(client)} is not one word of ASCII`);
    else if (earlier) faults.push(`${quote(client)} repeats the key of ${quote(earlier)}`);
    else clientsByKey.set(key, client);
  }
  if (faults.length > 0) findings.warn(IGNORED, `part of ${subject} is ignored: ${listFaults(faults)}`);
  if (clientsByKey.size === 0 && !isAssumed)
    findings.warn("APIKeyAuthError/NoKeys", `${subject} has no key, so every request gets 401`);
  return [...clientsByKey].map(([key, client]) => ({ client, key }));
}

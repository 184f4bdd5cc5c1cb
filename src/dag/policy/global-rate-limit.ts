import type { GlobalRateLimit, RateLimitPolicy } from "../../api/index.ts";
import {
  type Code,
  type Descriptor,
  type DescriptorEntry,
  type LocalRateLimit,
  quote,
} from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { isToken, LARGEST_UINT32 } from "../text.ts";
import { checkName, checkValue, isHost, withoutFraming } from "./header-checks.ts";
import { parseHeaderValue } from "./header-values.ts";
import { readHeaderCondition } from "./value-conditions.ts";

const SECONDS = { second: 1, minute: 60, hour: 3600 } as const;

/** Envoy refuses a status that it has no name for. */
const KNOWN_STATUS = /^(40\d|41[0-7]|42[1-4689]|431|50[0-8]|51[01])$/;

/** `findings` are those of `rateLimitPolicy.local`. */
export function readLocalLimit(
  spec: RateLimitPolicy["local"],
  code: Code,
  findings: Findings,
): LocalRateLimit | undefined {
  if (!spec) return undefined;
  const { requests, unit, burst = 0, responseStatusCode: status = 429, responseHeadersToAdd = [] } = spec;
  if (requests < 1) findings.at("requests").error(code, "must be 1 or more");
  if (burst < 0) findings.at("burst").error(code, "cannot be negative");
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
    requests,
    periodSeconds: SECONDS[unit],
    capacity: Math.min(requests + burst, LARGEST_UINT32),
    status,
    headers: withoutFraming(headers, findings.at("responseHeadersToAdd")),
  };
}

/** An empty list opts out. `findings` are those of `rateLimitPolicy.global`. */
export function readDescriptors(
  spec: GlobalRateLimit | undefined,
  code: Code,
  findings: Findings,
): readonly Descriptor[] | undefined {
  if (spec?.disabled) return [];
  return spec?.descriptors?.map(({ entries }, index) =>
    entries.flatMap(
      (entry, place) => readEntry(entry, code, findings.at("descriptors", index, "entries", place)) ?? [],
    ),
  );
}

type EntrySpec = NonNullable<GlobalRateLimit["descriptors"]>[number]["entries"][number];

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

/* What basic auth and API keys have in common. */
import type { Secret } from "../../api/index.ts";
import { type Code, quote, UNSETTABLE_REQUEST_HEADERS, withDashes } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { checkName } from "./header-checks.ts";

/** The users or keys of one Secret are copied to each of its routes. */
export const MAX_CREDENTIALS = 1000;
const MAX_KIB = 100;
const MOST_FAULTS_SHOWN = 5;

/** `key` is the Secret's `namespace/name`. `entry` is the only one that is read, if there is such a one. */
export function credentialsSecret(
  key: string,
  entry: string | undefined,
  { read, inputs }: Pick<Context, "read" | "inputs">,
  code: Code,
  findings: Findings,
): Secret | undefined {
  const secret = read(inputs.secrets, key);
  const fault = secret ? faultOf(secret, entry) : "does not exist";
  return fault ? findings.error(code, `Secret ${quote(key)} ${fault}`) : secret;
}

function faultOf({ type, data, isAssumed }: Secret, entry: string | undefined): string | undefined {
  if (isAssumed) return undefined;
  if (type !== "Opaque") return "must be of the type Opaque";
  if (entry && data[entry] === undefined) return `has no key ${quote(entry)}`;
  const texts = entry ? [data[entry]] : Object.entries(data).flat();
  return Buffer.byteLength(texts.join("")) > MAX_KIB * 1024 ? `holds over ${MAX_KIB} KiB` : undefined;
}

export function listFaults(faults: readonly string[]): string {
  const more = faults.length - MOST_FAULTS_SHOWN;
  return [...faults.slice(0, MOST_FAULTS_SHOWN), ...(more > 0 ? [`and ${more} more`] : [])].join("; ");
}

const RESERVED = /^(host|cookie|x-forwarded-(for|proto)|x-envoy-.*|x-bulkhead-.*)$/;

/** Envoy routes, frames or limits a request by these. `name` is in lower case. */
export function isReservedHeader(name: string): boolean {
  return RESERVED.test(withDashes(name)) || UNSETTABLE_REQUEST_HEADERS.includes(withDashes(name));
}

/** The header that tells the backend who has signed in. Returns its name in lower case. */
export function readIdentityHeader(
  written: string | undefined,
  code: Code,
  findings: Findings,
): string | undefined {
  if (written === undefined) return undefined;
  const name = written.toLowerCase();
  if (name === "authorization" || isReservedHeader(name))
    return findings.error(code, `${quote(written)} is reserved`);
  checkName(written, new Set(), code, findings);
  return name;
}

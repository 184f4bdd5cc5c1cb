/* Checks of the headers that an object sets or removes. */
import type { Limits } from "../../config/index.ts";
import {
  type Code,
  type Header,
  type HeaderEdits,
  quote,
  SHARD_HEADER,
  UNSETTABLE_REQUEST_HEADERS,
  withDashes,
} from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { withoutLimitOverrides } from "../limits.ts";
import { hasControlCharacter, isToken } from "../text.ts";

const LONGEST_TEXT = 16_384;
const LONGEST_SNI = 255;

export function isHost(name: string): boolean {
  return name.toLowerCase() === "host";
}

/** `seen` collects the names of one list, in lower case. */
export function checkName(written: string, seen: Set<string>, code: Code, findings: Findings): void {
  const name = written.toLowerCase();
  if (!isToken(written) || name.length > LONGEST_TEXT) {
    findings.error(code, `${quote(written)} is not a header name`);
  } else if (name === SHARD_HEADER) {
    findings.error(code, `${quote(written)} is reserved`);
  } else if (seen.has(name)) {
    findings.error(code, `${quote(written)} is listed twice; keep one`);
  }
  seen.add(name);
}

/** The value is never quoted: it is often a credential. */
export function checkValue(value: string, code: Code, findings: Findings): void {
  if (hasControlCharacter(value)) findings.error(code, "holds a line break or another control character");
  // Each % is sent to Envoy doubled.
  if (Buffer.byteLength(value.replaceAll("%", "%%")) > LONGEST_TEXT) {
    findings.error(code, `is longer than ${LONGEST_TEXT} bytes`);
  }
}

/** For the Host that a backend is to see. */
export function checkHost(host: string, code: Code, findings: Findings): void {
  if (!/^[!-~]+$/.test(host) || host.length > LONGEST_SNI)
    findings.error(code, `${quote(host)} is not a host name`);
}

const FRAMING = ["content-length", "transfer-encoding"];

/** A false length would let a response run into the next one, on a connection that a load balancer shares among hosts. */
export function withoutFraming(headers: readonly Header[], findings: Findings): Header[] {
  return headers.filter(({ name }) => {
    if (FRAMING.includes(name))
      findings.warn(
        "RouteError/IgnoredField",
        `${name} is not set on a response, because Envoy works that out itself`,
      );
    return !FRAMING.includes(name);
  });
}

export function asResponseEdits(edits: HeaderEdits, findings: Findings): HeaderEdits {
  return {
    ...edits,
    set: withoutFraming(edits.set, findings),
    add: edits.add && withoutFraming(edits.add, findings),
  };
}

/** These values say nothing of where a request ends. gRPC needs the last. */
const HARMLESS = ["connection: close", "connection: keep-alive", "te: trailers"];

function isUnsettable({ name, value }: Header): boolean {
  const text = value.map((part) => ("text" in part ? part.text : "%")).join("");
  return (
    UNSETTABLE_REQUEST_HEADERS.includes(withDashes(name)) &&
    !HARMLESS.includes(`${name}: ${text.toLowerCase()}`)
  );
}

export function asRequestEdits(edits: HeaderEdits, limits: Limits, findings: Findings): HeaderEdits {
  return withoutHeaders(withoutLimitOverrides(edits, limits, findings), isUnsettable, (name) =>
    findings.warn(
      "RouteError/IgnoredField",
      `${name} is not set on a request, because only Envoy may decide it`,
    ),
  );
}

/** Leaves headers out of `set` and `add`, and reports each. Returns `edits` itself if there is none. */
export function withoutHeaders(
  edits: HeaderEdits,
  isLeftOut: (header: Header) => boolean,
  report: (name: string) => void,
): HeaderEdits {
  const leftOut = [...edits.set, ...(edits.add ?? [])].filter(isLeftOut);
  if (leftOut.length === 0) return edits;
  for (const { name } of leftOut) report(name);
  const isKept = (header: Header): boolean => !isLeftOut(header);
  return { ...edits, set: edits.set.filter(isKept), add: edits.add?.filter(isKept) };
}

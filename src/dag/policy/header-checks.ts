/* Checks of the headers that an object sets or removes. */
import { type Code, type Header, type HeaderEdits, quote, SHARD_HEADER } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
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

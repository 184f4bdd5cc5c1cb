import { z } from "zod";
import { CIPHERS, isCipherEntry } from "../ciphers.ts";
import { evenIfUnquoted, key, reference, section } from "./fields.ts";

const version = evenIfUnquoted(z.enum(["1.2", "1.3"]));
const ciphers = z
  .array(z.string().refine(isCipherEntry, `must be one of ${CIPHERS.join(", ")}, or several as [A|B]`))
  .optional();

const protocol = {
  "minimum-protocol-version": key(
    version.default("1.2"),
    "The oldest TLS that is spoken: `1.2` or `1.3`.",
    "1.2 is the oldest that is safe. Take 1.3 once every peer has it.",
  ),
  "maximum-protocol-version": key(
    version.default("1.3"),
    "The newest TLS that is spoken.",
    "Lower it only for a peer that trips over 1.3.",
  ),
  "cipher-suites": key(
    ciphers,
    "The ciphers for TLS 1.2, under BoringSSL's names.",
    "The default has forward secrecy and no CBC. Add to it only for old peers.",
    "ECDHE with AES-GCM or ChaCha20",
  ),
};

export type ProtocolKeys = z.output<z.ZodObject<typeof protocol>>;

function isRange(keys: ProtocolKeys): boolean {
  return keys["minimum-protocol-version"] <= keys["maximum-protocol-version"];
}

const NO_RANGE = { path: ["minimum-protocol-version"], error: "is above maximum-protocol-version" };

export const tls = section({
  ...protocol,
  "fallback-certificate": reference(
    "A Secret for clients that send no SNI, on hosts with `enableFallbackCertificate`.",
    "Only old clients need it. Delegate it to the namespaces of those hosts.",
  ),
  "envoy-client-certificate": reference(
    "A Secret that Envoy presents to the TLS backends of HTTPProxies, Ingresses and ExtensionServices.",
    "Set it where backends ask who calls. Every team's backend then sees the same identity.",
  ),
}).refine(isRange, NO_RANGE);

export const upstreamTls = section(protocol).refine(isRange, NO_RANGE);

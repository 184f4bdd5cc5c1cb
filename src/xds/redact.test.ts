import { expect, test } from "vitest";
import { redactNack } from "./redact.ts";

test.for([
  [
    "secret",
    'Proto constraint validation failed (bad name): name: "a" tls_certificate { private_key { inline_string: "k" } }',
    "Proto constraint validation failed (bad name)",
  ],
  [
    "routes",
    'Proto constraint validation failed (too long): virtual_hosts { header { value: "token" } }',
    "Proto constraint validation failed (too long)",
  ],
  [
    "cluster",
    'Error adding c: sni: "token"\n: Proto constraint validation failed (Sni: too long)',
    "Proto constraint validation failed (Sni: too long)",
  ],
  ["listener", "cannot load -----BEGIN PRIVATE KEY-----\nabc", "cannot load [redacted]"],
  ["cluster", `odd ${"A".repeat(64)}\nvalue`, "odd [redacted] value"],
  ["routes", "bad line 'ann:$apr1$r31.Qx/z$cAIzUrl7' in users", "bad line 'ann:[redacted]' in users"],
  ["routes", "Duplicated credential key: 'k-7f3a9c'", "Duplicated credential key: [redacted]"],
  ["routes", 'Unable to unpack as a.B: type_url: "c" value: "key"', "Unable to unpack as a.B"],
  ["routes", "", "no reason was given"],
] as const)("a NACK of type %s keeps the reason and drops the content", ([type, message, cleaned]) => {
  expect(redactNack(type, message)).toBe(cleaned);
});

import type { ResourceType } from "../proto/resource.ts";

const MAX_MESSAGE_LENGTH = 600;

/** Where Envoy starts to print the resource that it rejected. */
const dump = /\b[a-z_]+(?:: "| \{)/;

/**
 * Makes a NACK message safe for a log and for status. Envoy prints the whole resource after a failed constraint: a private key
 * for a secret, and other teams' headers for a route table.
 */
export function redactNack(type: ResourceType, message: string): string {
  // The resource may come before the broken constraint, or after it.
  const constraint = message.lastIndexOf("Proto constraint validation failed");
  const printsResource = type === "secret" || constraint >= 0 || /Unable to (unpack|parse)/.test(message);
  const reason = printsResource ? (message.slice(Math.max(constraint, 0)).split(dump)[0] ?? "") : message;
  const cleaned = reason
    .replace(/-----BEGIN[\s\S]*/, "[redacted]")
    .replace(/(?:\$(?:2[aby]|apr1|1)\$|\{SHA\})[^\s"']+/g, "[redacted]")
    .replace(/(credential key:).*/is, "$1 [redacted]")
    .replace(/[A-Za-z0-9+/]{60,}/g, "[redacted]")
    .replace(/goo\.gle\/\w+/g, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/[: ]+$/, "")
    .trim();
  if (cleaned === "") return "no reason was given";
  return cleaned.length > MAX_MESSAGE_LENGTH ? `${cleaned.slice(0, MAX_MESSAGE_LENGTH)}...` : cleaned;
}

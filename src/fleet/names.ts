import { createHash } from "node:crypto";

/** On all that we make for a Gateway. Its value tells one installation from another. */
export const CONTROLLER_LABEL = "bulkhead.dev/gateway-controller";

const LONGEST_NAME = 52;

export function controllerMark(controllerName: string): string {
  return shortHash(controllerName);
}

/** The name of each object that a Gateway gets. It must suit a Service, which a Gateway's own need not. */
export function workloadName(gateway: string): string {
  const plain = `gateway-${gateway}`;
  if (plain.length <= LONGEST_NAME && !plain.includes(".")) return plain;
  return `${plain.replaceAll(".", "-").slice(0, LONGEST_NAME)}-${shortHash(gateway)}`;
}

function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 10);
}

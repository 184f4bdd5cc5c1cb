import { createHash } from "node:crypto";
import { objectKey } from "../api/index.ts";

/** A label on every object that we create for a Gateway. Its value identifies the installation. */
export const CONTROLLER_LABEL = "bulkhead.dev/gateway-controller";

/** Selects a Gateway's Pods. Its value is the name of their Deployment. */
export const GATEWAY_LABEL = "bulkhead.dev/gateway";

const MAX_NAME_LENGTH = 52;

export function controllerHash(controllerName: string): string {
  return shortHash(controllerName);
}

/** The name of each object that a Gateway gets. It must be a valid Service name, which a Gateway's name need not be. */
export function workloadName(gateway: string): string {
  const plain = `gateway-${gateway}`;
  if (plain.length <= MAX_NAME_LENGTH && !plain.includes(".")) return plain;
  return `${plain.replaceAll(".", "-").slice(0, MAX_NAME_LENGTH)}-${shortHash(gateway)}`;
}

/** The `namespace/name` of those objects, from the Gateway's. */
export function workloadKey(gateway: string): string {
  const [namespace = "", name = ""] = gateway.split("/");
  return objectKey(namespace, workloadName(name));
}

function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 10);
}

export function inBase64(files: Readonly<Record<string, string>>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name, Buffer.from(text).toString("base64")]),
  );
}

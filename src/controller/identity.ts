import { randomBytes } from "node:crypto";
import { hostname, networkInterfaces } from "node:os";
import { hostAndPort } from "../telemetry/index.ts";

export function ownNamespace(contextNamespace: string | undefined): string {
  return process.env.POD_NAMESPACE || process.env.CONTOUR_NAMESPACE || contextNamespace || "default";
}

/** New for each process, since several may share a host. */
export function newIdentity(): string {
  return `${process.env.POD_NAME || hostname()}_${randomBytes(4).toString("hex")}`;
}

/** Where other replicas reach this one. */
export function advertisedAddress(xdsAddress: string, port: number): string {
  return hostAndPort(
    process.env.POD_IP || (isWildcardAddress(xdsAddress) ? firstOwnAddress(xdsAddress) : xdsAddress),
    port,
  );
}

export function isWildcardAddress(address: string): boolean {
  return /^[0.:]*$/.test(address);
}

function firstOwnAddress(wildcard: string): string {
  const usable = Object.values(networkInterfaces())
    .flatMap((addresses) => addresses ?? [])
    .filter(
      ({ internal, family, scopeid }) =>
        !internal && !scopeid && (family === "IPv4" || wildcard.includes(":")),
    );
  return usable[0]?.address ?? "127.0.0.1";
}

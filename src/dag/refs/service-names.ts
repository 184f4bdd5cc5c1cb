/* The names of a Service in the cluster's DNS. */
import { isIP } from "node:net";
import { objectKey } from "../../api/index.ts";
import type { Context } from "../context.ts";

export interface ServiceName {
  readonly namespace: string;
  readonly name: string;
}

const AFTER_NAMESPACE = ["svc", "svc.cluster.local", "svc.cluster.local."];

/** The Service that a Pod in `ownNamespace` would reach by this name, which is in lower case. The Service need not exist. */
export function serviceOfHostname(
  host: string,
  ownNamespace: string | undefined,
  { read, inputs }: Pick<Context, "read" | "inputs">,
): ServiceName | undefined {
  const [name = "", namespace = ownNamespace, ...labels] = host.split(".");
  if (!namespace || isIP(host)) return undefined;
  const [service, rest] = [{ namespace, name }, labels.join(".")];
  if (AFTER_NAMESPACE.includes(rest)) return service;

  // These could be names outside the cluster too. Whoever makes a namespace `com` must not get others' calls to `example.com`.
  if (namespace !== ownNamespace) return undefined;
  if (labels.length === 0 && host !== "localhost") return service;
  const isUnderAnotherDomain = labels[0] === "svc" && read(inputs.services, objectKey(namespace, name));
  return isUnderAnotherDomain ? service : undefined;
}

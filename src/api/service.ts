import { fieldsOf, integerOf, itemsOf, textOf } from "./lenient.ts";
import { type Annotations, readMeta } from "./meta.ts";

export interface Port {
  /** Empty for a Service's only port, if it has no name. */
  readonly name: string;
  readonly port: number;
  readonly protocol: string;
}

export interface ServicePort extends Port {
  readonly appProtocol?: string;
}

export interface Service {
  readonly namespace: string;
  readonly name: string;
  readonly type: string;
  readonly externalName?: string;
  readonly clusterIP?: string;
  /** Set if IPv6 is the first of its `ipFamilies`. */
  readonly prefersIPv6?: true;
  /** Set if its `sessionAffinity` is ClientIP. */
  readonly hasAffinity?: true;
  readonly trafficDistribution?: string;
  readonly annotations: Annotations;
  readonly ports: readonly ServicePort[];
}

export function readService(raw: unknown): Service {
  const { namespace, name, annotations } = readMeta(raw);
  const spec = fieldsOf(fieldsOf(raw).spec);
  const externalName = textOf(spec.externalName);
  const trafficDistribution = textOf(spec.trafficDistribution);
  const clusterIP = textOf(spec.clusterIP);
  return {
    namespace,
    name,
    type: textOf(spec.type) ?? "ClusterIP",
    ...(externalName && { externalName }),
    ...(clusterIP && { clusterIP }),
    ...(itemsOf(spec.ipFamilies)[0] === "IPv6" && { prefersIPv6: true }),
    ...(spec.sessionAffinity === "ClientIP" && { hasAffinity: true }),
    ...(trafficDistribution && { trafficDistribution }),
    annotations,
    ports: itemsOf(spec.ports).flatMap((port) => readServicePort(port) ?? []),
  };
}

/** A port without a number cannot be used, and is left out. */
export function readPort(raw: unknown): Port | undefined {
  const fields = fieldsOf(raw);
  const port = integerOf(fields.port);
  if (port === undefined) return undefined;
  return { name: textOf(fields.name) ?? "", port, protocol: textOf(fields.protocol) ?? "TCP" };
}

function readServicePort(raw: unknown): ServicePort | undefined {
  const port = readPort(raw);
  const appProtocol = textOf(fieldsOf(raw).appProtocol);
  return port && appProtocol ? { ...port, appProtocol } : port;
}

/* A Gateway's Service. */
import { type Fields, itemsOf } from "../api/lenient.ts";
import type { DataPlane } from "../model/index.ts";
import type { Workload } from "./workloads.ts";

type Stored = Pick<Workload, "spec" | "appliedFields"> | undefined;

/** The Gateway's own annotations win over those of its parameters. */
export function serviceAnnotations(plan: DataPlane): Fields {
  const annotation = addressAnnotationOf(plan);
  return {
    ...plan.parameters.serviceAnnotations,
    ...plan.annotations,
    ...(annotation && { [annotation]: plan.addresses.join(",") }),
  };
}

/** The annotation by which the load balancer is asked for the Gateway's addresses, if it is asked in that way. */
export function addressAnnotationOf({ parameters, addresses }: DataPlane): string | undefined {
  return (
    (addresses.length > 0 && typeOf(parameters) === "LoadBalancer" && parameters.addressAnnotation) ||
    undefined
  );
}

export function serviceSpec(plan: DataPlane, stored: Stored): Fields {
  const { externalTrafficPolicy = "Local" } = plan.parameters;
  const type = typeOf(plan.parameters);
  return {
    type,
    ...(type !== "ClusterIP" && { externalTrafficPolicy }),
    ...(type === "LoadBalancer" && loadBalancerFields(plan, stored)),
    ...ipFamilyFields(plan, stored),
    ports: plan.ports.map((port) => ({ name: `${port.protocol.toLowerCase()}-${port.port}`, ...port })),
  };
}

/** Kubernetes refuses these changes to a Service. Replacing it would lose its address, so that is left to a person. */
export function describeImmutableChanges(plan: DataPlane, stored: Stored, service: string): string[] {
  return [
    ...(changesClass(plan, stored) ? ["loadBalancerClass"] : []),
    ...(changesFirstFamily(plan, stored) ? ["first IP family"] : []),
  ].map(
    (field) =>
      `Service ${service} keeps its ${field}, which Kubernetes cannot change; delete the Service to get a new one, with a new address`,
  );
}

function typeOf({ serviceType = "LoadBalancer" }: DataPlane["parameters"]): string {
  return serviceType;
}

/** An address is asked of the load balancer. `externalIPs` would let a Gateway's author take any address's traffic. */
function loadBalancerFields(plan: DataPlane, stored: Stored): Fields {
  const { loadBalancerClass, loadBalancerSourceRanges } = plan.parameters;
  return {
    loadBalancerIP: addressAnnotationOf(plan) ? undefined : plan.addresses[0],
    loadBalancerClass: changesClass(plan, stored) ? stored?.spec.loadBalancerClass : loadBalancerClass,
    loadBalancerSourceRanges,
  };
}

/** A class that an admission webhook has set is not ours to remove. */
function changesClass({ parameters }: DataPlane, stored: Stored): boolean {
  const wanted = parameters.loadBalancerClass;
  if (stored?.spec.type !== "LoadBalancer" || typeOf(parameters) !== "LoadBalancer") return false;
  const isOurs = wanted !== undefined || stored.appliedFields.includes("loadBalancerClass");
  return isOurs && wanted !== stored.spec.loadBalancerClass;
}

function ipFamilyFields(plan: DataPlane, stored: Stored): Fields {
  const { ipFamilies, ipFamilyPolicy } = plan.parameters;
  // The API server keeps a policy that an update leaves out, so going back to the default has to be spelled out.
  const unset = stored?.appliedFields.includes("ipFamilyPolicy") ? "SingleStack" : undefined;
  return {
    ipFamilyPolicy: ipFamilyPolicy ?? unset,
    ipFamilies: changesFirstFamily(plan, stored) ? undefined : ipFamilies,
  };
}

function changesFirstFamily({ parameters }: DataPlane, stored: Stored): boolean {
  const [wanted, current] = [parameters.ipFamilies?.[0], itemsOf(stored?.spec.ipFamilies)[0]];
  return wanted !== undefined && current !== undefined && wanted !== current;
}

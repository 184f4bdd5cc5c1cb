import { z } from "zod";
import { qualifiedName } from "./conditions.ts";
import { int32 } from "./fields.ts";
import { fieldsOf, itemsOf } from "./lenient.ts";

const atomic = { "x-kubernetes-list-type": "atomic" };

const portStatus = z.object({
  port: int32().describe("The port's number."),
  protocol: z.string().describe("TCP, UDP or SCTP."),
  error: qualifiedName.optional().describe("What the load balancer found wrong with the port."),
});

const loadBalancerIngress = z.object({
  ip: z.string().optional().describe("The load balancer's IP address."),
  hostname: z.string().optional().describe("The load balancer's DNS name."),
  ipMode: z.string().optional().describe("VIP or Proxy, as on the Service."),
  ports: z.array(portStatus).meta(atomic).optional().describe("The state of each port, as on the Service."),
});
export type LoadBalancerIngress = z.infer<typeof loadBalancerIngress>;

export const loadBalancerStatus = z.object({
  ingress: z.array(loadBalancerIngress).meta(atomic).optional().describe("One entry for each address."),
});

/** The addresses in a Service's `status.loadBalancer.ingress`. */
export function readLoadBalancer(rawService: unknown): LoadBalancerIngress[] {
  const status = fieldsOf(fieldsOf(rawService).status);
  const entries = itemsOf(fieldsOf(status.loadBalancer).ingress);
  return entries.flatMap((entry) => loadBalancerIngress.safeParse(entry).data ?? []);
}

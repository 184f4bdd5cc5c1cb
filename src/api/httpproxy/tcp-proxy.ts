import { z } from "zod";
import { loadBalancerPolicy } from "./balancing.ts";
import { tcpHealthCheckPolicy } from "./health-checks.ts";
import { proxyReference } from "./include.ts";
import { serviceSpec } from "./service.ts";

export const tcpProxySpec = z.object({
  services: z.array(serviceSpec).optional().describe("Forwards connections to these backends."),
  include: proxyReference.optional().describe("Uses a child's `tcpproxy`, in place of `services`."),
  includes: proxyReference.optional().describe("An older spelling of `include`."),
  loadBalancerPolicy: loadBalancerPolicy.optional().describe("How an endpoint is chosen."),
  healthCheckPolicy: tcpHealthCheckPolicy.optional().describe("Has Envoy probe each endpoint by connecting."),
});
export type TCPProxySpec = z.infer<typeof tcpProxySpec>;

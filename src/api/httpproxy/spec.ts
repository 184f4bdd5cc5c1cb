import { z } from "zod";
import { grantSpec } from "./attachment.ts";
import { includeSpec } from "./include.ts";
import { routeSpec } from "./route.ts";
import { tcpProxySpec } from "./tcp-proxy.ts";
import { virtualHostSpec } from "./virtual-host.ts";

export const httpProxySpec = z
  .object({
    ingressClassName: z
      .string()
      .optional()
      .describe("Which controller serves this object. A class annotation wins over it."),
    virtualhost: virtualHostSpec
      .optional()
      .describe("Makes this object the root of a host, or attaches it to one."),
    routes: z
      .array(routeSpec)
      .optional()
      .describe("What to do with requests. The most specific match wins, wherever it is in the list."),
    includes: z
      .array(includeSpec)
      .optional()
      .describe("Delegates parts of the host to other HTTPProxies, which may be in other namespaces."),
    allowChildren: z
      .array(grantSpec)
      .optional()
      .describe(
        "Which HTTPProxies may attach with `virtualhost.from`, and where. If absent, those of this namespace may. An empty list admits none.",
      ),
    tcpproxy: tcpProxySpec.optional().describe("Forwards the host's TLS connections without reading HTTP."),
  })
  .describe("The host, the routes and the includes of this HTTPProxy.");
export type HTTPProxySpec = z.infer<typeof httpProxySpec>;

import type { L4Proxy } from "../../../model/index.ts";
import { ANY_HOST, quote } from "../../../model/index.ts";
import { Findings } from "../../findings.ts";
import { readForward } from "../compile.ts";
import type { Location, NginxContext } from "./family.ts";
import type { AnnotationReader } from "./reader.ts";

const NAME = "ssl-passthrough";

/** By host, where `ssl-passthrough` sends its connections. A Service that does not resolve leaves no backend. */
export function passthroughsOf(
  locations: readonly Location[],
  annotations: AnnotationReader,
  context: NginxContext,
): Map<string, L4Proxy["backends"]> {
  const byHost = new Map<string, L4Proxy["backends"]>();
  if (!annotations.flag(NAME) || !context.settings.routing.ingressNginx.sslPassthrough) return byHost;
  for (const location of locations.filter(({ path, backend }) => path === "/" && backend)) {
    if (location.host === ANY_HOST || byHost.has(location.host)) continue;
    // The path's route reports what is wrong with the Service.
    const backends = readForward(location, undefined, context, new Findings([]))?.backends ?? [];
    byHost.set(
      location.host,
      backends.map(({ upstream }) => ({
        upstream: { ...upstream, tls: undefined, http2: false },
        weight: 1,
      })),
    );
  }
  for (const host of new Set(locations.map((location) => location.host).filter((name) => !byHost.has(name))))
    annotations.differs(
      NAME,
      `needs a named host with the path /, so this Ingress does not pass ${quote(host)} through`,
    );
  return byHost;
}

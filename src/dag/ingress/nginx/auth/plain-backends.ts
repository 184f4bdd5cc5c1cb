/* Which Service gets a request for a path of a host unchanged. An edit concerns only those who asked about that Ingress's paths. */
import type { Ingress, IngressBackend } from "../../../../api/index.ts";
import type { Graph, Reader } from "../../../../incremental/index.ts";
import type { Dependencies } from "../../../context.ts";
import { isForIngressNginx } from "../../../inputs/classes.ts";
import { NGINX_PREFIX } from "../family.ts";

/** Undefined unless the path is served by this namespace alone, and not by way of `/`. */
export type PlainBackendAt = (read: Reader, namespace: string, host: string, path: string) => IngressBackend;

interface Claim {
  readonly namespace: string;
  readonly backend: IngressBackend;
}

/** These change neither where a GET goes nor who may send it. */
const HARMLESS =
  /^((force-)?ssl-redirect|enable-(global-auth|cors|access-log)|cors-.*|proxy-(.*-timeout|body-size|.*buffer.*))$/;

export function definePlainBackends(graph: Graph, { inputs, settings }: Dependencies): PlainBackendAt {
  if (settings.routing.ingressNginx.classes.length === 0) return () => undefined;
  const claims = graph.group(inputs.ingresses, (ingress) =>
    isForIngressNginx(ingress, settings) ? claimsOf(ingress) : [],
  );
  return (read, namespace, host, path) => {
    for (const key of [`=${host}${path}`, ...prefixesOf(path).map((prefix) => host + prefix)]) {
      const [claim, rival] = read(claims, key) ?? [];
      if (claim) return !rival && claim.namespace === namespace ? claim.backend : undefined;
    }
    return undefined;
  };
}

/** The longest comes first. */
function prefixesOf(path: string): string[] {
  const segments = path.split("/", 16);
  return segments.slice(1).map((_, index) => segments.slice(0, segments.length - index).join("/"));
}

function claimsOf({ metadata: { namespace, annotations }, rules }: Ingress): [string, Claim][] {
  const isPlain = Object.keys(annotations).every(
    (key) => !key.startsWith(NGINX_PREFIX) || HARMLESS.test(key.slice(NGINX_PREFIX.length)),
  );
  return rules.flatMap(({ host = "", paths }) =>
    paths
      .filter(({ path }) => path.length > 1)
      .map(({ path, pathType, backend }): [string, Claim] => [
        pathType === "Exact" ? `=${host}${path}` : host + path.replace(/\/$/, ""),
        { namespace, backend: isPlain ? backend : undefined },
      ]),
  );
}

/* What an Envoy route's action, or a TCP proxy, does with one request. */
import { RE2JS } from "re2js";
import type { EnvoyRoute } from "../../envoy/filters/filter.ts";
import { redirectCodes } from "../../envoy/routes/route.ts";
import { totalWeight } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";
import { assertNoOthers } from "./match.ts";
import type { HttpRequest } from "./request.ts";
import type { Resources } from "./resources.ts";

type Redirect = Message<"envoy.config.route.v3.RedirectAction">;

/** One possible result. With neither a status nor a backend, the connection is closed. */
export interface Answer {
  /** From 0 to 1. */
  readonly share: number;
  /** Only if Envoy responds itself. */
  readonly status?: number | undefined;
  readonly location?: string;
  readonly backend?: {
    readonly namespace: string;
    readonly service: string;
    readonly port: number;
    readonly tls: boolean;
    readonly http2: boolean;
    /** The path after any rewrite. An L4 proxy has none. */
    readonly path?: string | undefined;
    /** Absent if that cannot be known. */
    readonly hasEndpoints?: boolean | undefined;
  };
}

export function answersOf(envoyRoute: EnvoyRoute, request: HttpRequest, resources: Resources): Answer[] {
  const { route, redirect, direct_response } = envoyRoute;
  if (direct_response) return [{ share: 1, status: direct_response.status }];
  const path = rewrite(envoyRoute, request.path);
  if (redirect) return [redirection(redirect, { ...request, path })];
  const { cluster, weighted_clusters, path_rewrite, path_rewrite_policy } = route ?? {};
  assertNoOthers({ path_rewrite, path_rewrite_policy });
  if (!cluster && !weighted_clusters) throw new Error("explain does not understand the route's action");
  const clusters = weighted_clusters?.clusters?.map(({ name, weight }) => ({ name, weight: weight?.value }));
  return amongClusters(clusters ?? [{ name: cluster }], resources, path + request.query);
}

/** Without a `path`, for a TCP proxy. */
export function amongClusters(
  clusters: readonly { readonly name?: string | undefined; readonly weight?: number | undefined }[],
  resources: Resources,
  path?: string,
): Answer[] {
  const weighted = clusters.map(({ name, weight = 1 }) => ({ upstream: resources.upstreamOf(name), weight }));
  const [total, failure] = [totalWeight(weighted), path === undefined ? undefined : 503];
  return weighted.map(({ upstream, weight }) => {
    if (!upstream) return { share: weight / total, status: failure };
    const { namespace, service, port, tls, http2 } = upstream;
    const hasEndpoints = resources.view.hasEndpoints(upstream);
    return {
      share: weight / total,
      status: hasEndpoints === false ? failure : undefined,
      backend: { namespace, service, port, tls: Boolean(tls), http2, path, hasEndpoints },
    };
  });
}

function rewrite({ match, route, redirect }: EnvoyRoute, path: string): string {
  const { prefix_rewrite, regex_rewrite } = route ?? redirect ?? {};
  if (prefix_rewrite)
    return prefix_rewrite + path.slice((match?.prefix ?? match?.path_separated_prefix ?? path).length);
  if (!regex_rewrite) return path;
  const matcher = RE2JS.compile(regex_rewrite.pattern?.regex ?? "").matcher(path);
  // In a substitution, \1 is a group and \\ is a backslash.
  return matcher.replaceAll((...groups) =>
    (regex_rewrite.substitution ?? "").replace(/\\(.)/g, (_, at) => (at === "\\" ? at : (groups[at] ?? ""))),
  );
}

function redirection(redirect: Redirect, { isTls, authority, path: rewritten, query }: HttpRequest): Answer {
  const ownScheme = isTls ? "https" : "http";
  const { https_redirect, scheme_redirect, host_redirect, port_redirect: port, ...rest } = redirect;
  const { path_redirect: path = rewritten, response_code, ...others } = rest;
  assertNoOthers({ ...others, prefix_rewrite: undefined, regex_rewrite: undefined });
  const scheme = scheme_redirect ?? (https_redirect ? "https" : ownScheme);
  // When the scheme changes, Envoy drops the old scheme's default port.
  const dropped = port ? /:\d+$/ : scheme === ownScheme ? /$/ : isTls ? /:443$/ : /:80$/;
  const host = `${host_redirect ?? authority.replace(dropped, "")}${port ? `:${port}` : ""}`;
  const [status] = [...redirectCodes].find(([, code]) => code === response_code) ?? [301];
  return { share: 1, status, location: `${scheme}://${host}${path}${path.includes("?") ? "" : query}` };
}

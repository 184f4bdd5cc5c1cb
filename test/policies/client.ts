import type { Envoy } from "../cluster/envoy.ts";
import type { Gate } from "../cluster/gate.ts";
import type { EnvoyVersion } from "../cluster/programs.ts";
import { seen } from "../support/stage.ts";

export type RequestOptions = Parameters<Gate["request"]>[1];

/** How the policy gets onto the route: by a `targetRef` to one of four kinds, or by an HTTPRoute's filter. */
export type Api = "HTTPProxy" | "Ingress" | "HTTPRoute" | "GRPCRoute" | "ExtensionRef";

/** One Envoy, and its HTTP and HTTPS ports. */
export interface Entrance {
  readonly fleet: "shared" | "own";
  readonly version: EnvoyVersion;
  readonly envoy: Envoy;
  readonly gate: Gate;
}

/** Sends requests to one route, by one scheme, through one Envoy. */
export function clientOf(entrance: Entrance, api: Api, host: string, scheme: "http" | "https") {
  const { gate, fleet, version } = entrance;
  const url = (path = "/") => `${scheme}://${host}${path}`;
  return {
    ...entrance,
    api,
    host,
    scheme,
    /** No other client has it. */
    id: [host, scheme, fleet, version].join("-"),
    url,
    request: (path?: string, options?: RequestOptions) => gate.request(url(path), options),
    /** The backend's name for a 200 from one, and else the status. */
    outcome: (path?: string, options?: RequestOptions) => gate.outcome(url(path), options),
    /** The request as the backend received it. */
    seen: (path?: string, options?: RequestOptions) => seen(gate, url(path), options),
  };
}

export type Client = ReturnType<typeof clientOf>;

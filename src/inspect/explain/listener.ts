/* Follows a request from its listener to a filter chain, a route table and a virtual host. */
import { MANAGER } from "../../envoy/listeners/connection-manager.ts";
import { shardKeyFor } from "../../envoy/routes/shards.ts";
import { ANY_HOST, DEFAULT_FLEET, type Host, type Listener } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";
import type { View } from "../view.ts";
import { assertNoOthers, bestOf, specificity } from "./match.ts";
import { type HttpRequest, hostNameIn } from "./request.ts";
import { type Resources, unpack } from "./resources.ts";

type FilterChain = Message<"envoy.config.listener.v3.FilterChain">;
type Manager = Message<typeof MANAGER>;

/** A request inside an HTTP connection manager. */
export interface Routing {
  /** As the routes see it. */
  readonly request: HttpRequest;
  readonly resources: Resources;
  readonly manager: Manager;
  readonly virtualHost: Message<"envoy.config.route.v3.VirtualHost"> | undefined;
  /** The host that the virtual host was translated from. */
  readonly host: Host | undefined;
}

/** A load balancer in front of the default fleet may publish its two listeners on any port. */
export function listenerFor({ port, isTls }: HttpRequest, fleet: string, view: View): Listener | undefined {
  const listeners = [...view.model.listeners.entries()].flatMap(([, one]) =>
    one.fleet === fleet ? one : [],
  );
  const isShared = ({ gatewayPort, protocol }: Listener): boolean =>
    fleet === DEFAULT_FLEET && !gatewayPort && protocol === (isTls ? "https" : "http");
  return (
    listeners.find((one) => one.gatewayPort === port && one.protocol !== "udp") ?? listeners.find(isShared)
  );
}

/** Envoy narrows the chains by server name and then by transport protocol, and never backtracks. */
export function chainFor(
  { isTls, serverName }: HttpRequest,
  { listener_filters = [], filter_chains = [] }: Message<"envoy.config.listener.v3.Listener">,
): FilterChain | undefined {
  const seesTls = isTls && listener_filters.some(({ name }) => name?.endsWith(".tls_inspector"));
  const byName = bestOf(filter_chains, ({ filter_chain_match }) => {
    const { server_names = [ANY_HOST], transport_protocol: _, ...others } = filter_chain_match ?? {};
    assertNoOthers(others);
    return Math.max(...server_names.map((name) => specificity(name, seesTls ? serverName : "")));
  });
  const withProtocol = (protocol?: string): FilterChain | undefined =>
    byName.find(({ filter_chain_match }) => filter_chain_match?.transport_protocol === protocol);
  return withProtocol(seesTls ? "tls" : "raw_buffer") ?? withProtocol(undefined);
}

/** Returns undefined if the chain has no HTTP connection manager. */
export function routingIn(chain: FilterChain, sent: HttpRequest, resources: Resources): Routing | undefined {
  const manager = unpack(MANAGER, chain.filters);
  if (!manager) return undefined;
  const request = { ...normalised(sent, manager), filterState: filterStateOf(chain) };
  const name = manager.rds?.route_config_name ?? scopedTableFor(request, manager, resources);
  const { virtual_hosts = [], ignore_port_in_host_matching } = resources.get("routes", name);
  const domain = ignore_port_in_host_matching ? hostNameIn(request) : request.authority.toLowerCase();
  const [virtualHost] = bestOf(virtual_hosts, ({ domains = [] }) =>
    Math.max(...domains.map((pattern) => specificity(pattern, domain))),
  );
  const host = resources
    .hostsIn({ type: "routes", name })
    .find((one) => one.name === virtualHost?.name && !one.https?.sharedChain);
  return { request, resources, manager, virtualHost, host };
}

function scopedTableFor(request: HttpRequest, manager: Manager, resources: Resources): string {
  const mutation = unpack(
    "envoy.extensions.http.early_header_mutation.header_mutation.v3.HeaderMutation",
    manager.early_header_mutation_extensions,
  );
  const key = shardKeyFor(mutation?.mutations?.[0]?.append?.header?.value ?? "", hostNameIn(request));
  return resources.get("scope", key).route_configuration_name ?? "";
}

function filterStateOf(chain: FilterChain): Map<string, string> {
  const config = unpack("envoy.extensions.filters.network.set_filter_state.v3.Config", chain.filters);
  return new Map(
    config?.on_new_connection?.map(({ object_key = "", format_string }) => [
      object_key,
      format_string?.text_format_source?.inline_string ?? "",
    ]),
  );
}

/** `readRequest` has already resolved the path's dot segments. */
function normalised(request: HttpRequest, manager: Manager): HttpRequest {
  let { path, authority } = request;
  if (manager.normalize_path?.value)
    path = path.replace(/%[0-7][\da-f]/gi, (code) => /[-.\w~]/.exec(decodeURIComponent(code))?.[0] ?? code);
  // Envoy keeps a first and a last slash, even if the path has nothing else.
  if (manager.merge_slashes) path = /^\/{2,}$/.test(path) ? "//" : path.replace(/\/{2,}/g, "/");
  if (manager.strip_trailing_host_dot) authority = authority.replace(/\.(?=(:\d+)?$)/, "");
  return { ...request, path, authority };
}

/* ingress-nginx's `tcp-services` and `udp-services`: ConfigMaps of `"port": namespace/service:port`, each entry a listener of the shared Envoys. */
import type { Settings } from "../../config/index.ts";
import type { Graph, Table } from "../../incremental/index.ts";
import type { Host, L4Proxy, Listener, Problem } from "../../model/index.ts";
import { ANY_HOST, DEFAULT_FLEET, inFleet, quote } from "../../model/index.ts";
import { type ClusterContext, contextIn, type Dependencies } from "../context.ts";
import { Findings } from "../findings.ts";
import { readConfigMapEntries } from "../refs/config-maps.ts";
import { isPort } from "../refs/endpoints.ts";
import { resolveServicePort } from "../refs/services.ts";
import { newHost } from "./constructors.ts";
import { ownPortsOf } from "./listeners.ts";
import { firstMember } from "./members.ts";

type Transport = "TCP" | "UDP";
type Sources = Pick<ClusterContext, "read" | "inputs" | "settings">;

const INVALID = "IngressError/StreamServiceNotValid";
const ENTRY = /^([a-z\d-]+)\/([a-z\d-]+):([a-z\d-]+)(?::(PROXY)?)?(?::(PROXY)?)?$/i;

/** Envoy's own by default. The chart maps ports by the same rule, so it does not depend on the settings. */
const USUALLY_TAKEN = [8002, 8080, 8090, 8443, 9001];

/** The port on which Envoy listens for a key. It is not root, so it cannot bind one below 1024. */
function envoyPortOf(port: number): number {
  return port < 1024 || USUALLY_TAKEN.includes(port) ? port + 10_000 : port;
}

function configMapOf(transport: Transport, { routing }: Settings): string | undefined {
  return routing.ingressNginx[transport === "TCP" ? "tcpServices" : "udpServices"];
}

interface Entry {
  /** Envoy's. */
  readonly port: number;
  readonly key: string;
  readonly target: string;
}

function entriesOf(transport: Transport, sources: Sources, findings = new Findings([])): Entry[] {
  const name = configMapOf(transport, sources.settings);
  const found = name === undefined ? undefined : readConfigMapEntries(name, sources);
  if (!found) return [];
  if ("fault" in found) return findings.error(INVALID, found.fault) ?? [];
  const taken = new Set(transport === "TCP" ? ownPortsOf(sources.settings.envoy) : []);
  return [...found.entries].flatMap(([key, target]) => {
    const [port, field] = [envoyPortOf(Number(key)), findings.at("data", key)];
    if (!/^[1-9]\d*$/.test(key) || !isPort(port)) return field.error(INVALID, "is not a port") ?? [];
    if (transport === "TCP" && (key === "80" || key === "443"))
      return field.error(INVALID, "is the port of Ingresses") ?? [];
    if (taken.has(port)) return field.error(INVALID, `needs Envoy's port ${port}, which is in use`) ?? [];
    taken.add(port);
    return { port, key, target: target.trim() };
  });
}

/** The ports of the shared Envoys that no Gateway may have, since the administrator gave them to these. */
export function streamServicePorts(sources: Sources): { protocol: Transport; port: number }[] {
  return (["TCP", "UDP"] as const).flatMap((protocol) =>
    entriesOf(protocol, sources).map(({ port }) => ({ protocol, port })),
  );
}

/** The ports that Envoy's Service needs. A key that gets no listener is left out. */
export function streamServiceKeys(transport: Transport, sources: Sources): number[] {
  return entriesOf(transport, sources).map(({ key }) => Number(key));
}

export interface StreamServices {
  readonly listeners: Table<Listener>;
  readonly hosts: Table<Host>;
  /** By the ConfigMap's id. */
  readonly problems: Table<readonly Problem[]>;
}

export function defineStreamServices(graph: Graph, dependencies: Dependencies): StreamServices {
  const configMaps = graph.input<string>();
  for (const transport of ["TCP", "UDP"] as const) {
    const name = configMapOf(transport, dependencies.settings);
    if (name) configMaps.set(transport, name);
  }
  const compiled = graph.map(configMaps, (read, name, key) => {
    const [transport, context, findings] = [key as Transport, { read, ...dependencies }, new Findings([])];
    const streams = entriesOf(transport, context, findings).flatMap(
      (entry) => streamOf(entry, transport, name, context, findings.at("data", entry.key)) ?? [],
    );
    return { name, streams, problems: findings.problems };
  });
  return {
    listeners: graph.distinct(compiled, ({ streams }) =>
      streams.map(({ listener }) => [inFleet(DEFAULT_FLEET, listener.name), listener]),
    ),
    hosts: graph.distinct(compiled, ({ streams }) =>
      streams.map(({ listener, host }) => [inFleet(DEFAULT_FLEET, `stream ${listener.name}`), host]),
    ),
    problems: graph.distinct(compiled, ({ name, problems }) => [[`ConfigMap/${name}`, problems]]),
  };
}

/** While its Service does not resolve, the port stays open and closes each connection. */
function streamOf(
  { port, key, target }: Entry,
  transport: Transport,
  configMap: string,
  context: ClusterContext,
  findings: Findings,
): { listener: Listener; host: Host } | undefined {
  const [, namespace, name = "", servicePort = "", reads, sends] = ENTRY.exec(target) ?? [];
  if (!namespace) return findings.error(INVALID, `${quote(target)} is not namespace/service:port`);
  const own = new Findings([]);
  const wanted = { namespace, name, port: Number(servicePort) || servicePort, transport };
  const found = resolveServicePort(contextIn(namespace, context.read, context), wanted, own)?.upstream;
  findings.problems.push(...own.problems.map((problem) => ({ ...problem, at: findings.path })));

  const protocol = transport === "TCP" ? "tcp" : "udp";
  const listener: Listener = {
    fleet: DEFAULT_FLEET,
    name: `${protocol}-${port}`,
    protocol,
    label: `${protocol}-${key}`,
    address: context.settings.envoy.http.address,
    port,
    readsProxyProtocol: reads !== undefined,
  };
  const upstream =
    found && sends && protocol === "tcp" ? { ...found, sendsProxyProtocol: true as const } : found;
  const member = firstMember(`ConfigMap/${configMap}`, 0);
  const l4: L4Proxy = {
    member,
    at: findings.path,
    verdict: upstream ? "serving" : "held",
    problems: [],
    listener: listener.name,
    transport: protocol,
    backends: upstream ? [{ upstream, weight: 1 }] : [],
    lostWeight: upstream ? 0 : 1,
  };
  return { listener, host: newHost(DEFAULT_FLEET, ANY_HOST, { l4, members: [member] }) };
}

/* Maps a Gateway's ports to Envoy's. Envoy is not root, so it cannot bind ports below 1024. */
import type { GatewayParametersSpec, PortUse } from "../../api/index.ts";
import type { EnvoySettings } from "../../config/settings.ts";
import { DEFAULT_FLEET, type Listener, OWN_PORTS } from "../../model/index.ts";
import { HTTP_LISTENER, HTTPS_LISTENER, ownPortsOf } from "../hosts/listeners.ts";
import type { CompiledListener } from "./listener.ts";
import { familyOf, portKey } from "./listener-conflicts.ts";

/** Allocates the ports of one fleet. The first listener to ask for a port keeps it. */
export class Ports {
  /** The Gateway's port, by the `portKey` of Envoy's port. */
  private readonly taken = new Map<string, number>();

  constructor(
    private readonly fleet: string,
    private readonly settings: EnvoySettings,
    private readonly parameters: GatewayParametersSpec,
    keptPorts: readonly Pick<CompiledListener, "protocol" | "port">[],
  ) {
    for (const kept of keptPorts) this.taken.set(portKey(kept), 0);
    const reserved = fleet === DEFAULT_FLEET ? ownPortsOf(settings) : Object.values(OWN_PORTS);
    for (const port of reserved) this.taken.set(portKey({ protocol: "TCP", port }), 0);
  }

  /** Returns the Envoy listener, or the reason why there can be none. The listener has passed `refuseKeptPorts`. */
  allocate(written: CompiledListener): Listener | string {
    const { fleet, settings } = this;
    const protocol = familyOf(written);
    const shared = this.sharedListenerOf(written);
    if (shared) {
      const { address, port } = settings[shared.protocol];
      return { fleet, ...shared, label: shared.name, address, port };
    }
    const port = targetOf(written.port, fleet);
    const name = this.targetKeyOf(written);
    if ((this.taken.get(name) ?? written.port) !== written.port)
      return `needs Envoy's port ${port}, which is in use; choose another`;
    this.taken.set(name, written.port);
    const { proxyProtocol, numTrustedHops } = this.parameters;
    return {
      fleet,
      name,
      protocol,
      label: `${protocol}-${written.port}`,
      address: addressFor(this.parameters, settings.http.address),
      port,
      gatewayPort: written.port,
      ...(proxyProtocol !== undefined && { readsProxyProtocol: proxyProtocol }),
      ...(numTrustedHops !== undefined && { trustedHops: numTrustedHops }),
    };
  }

  targetKeyOf(listener: CompiledListener): string {
    return targetKeyOf(listener, this.fleet);
  }

  /** The Envoy listener of HTTPProxies that has this listener's port, if one does. */
  sharedListenerOf({ protocol, port }: CompiledListener): SharedListener | undefined {
    return this.fleet === DEFAULT_FLEET && protocol !== "UDP" ? sharedListeners.get(port) : undefined;
  }
}

/** A Service that may have IPv6 needs Envoy on `::`, which takes IPv4 too. */
function addressFor(
  { ipFamilies = [], ipFamilyPolicy = "SingleStack" }: GatewayParametersSpec,
  configured: string,
): string {
  const mayHaveIPv6 = ipFamilyPolicy !== "SingleStack" || ipFamilies.includes("IPv6");
  return mayHaveIPv6 && configured === "0.0.0.0" ? "::" : configured;
}

/** Listeners with the same key need the same port of Envoy. */
export function targetKeyOf({ protocol, port }: PortUse, fleet: string): string {
  return portKey({ protocol, port: targetOf(port, fleet) });
}

function targetOf(port: number, fleet: string): number {
  if (fleet !== DEFAULT_FLEET) return port < 1024 ? port + 10_000 : port;
  // A Service that was written for Contour's Envoys expects these.
  const shifted = port + 8000 > 65_535 ? port + 8000 - 65_535 : port + 8000;
  return shifted < 1024 ? shifted + 1023 : shifted;
}

interface SharedListener {
  readonly name: string;
  readonly protocol: "http" | "https";
}

const sharedListeners = new Map<number, SharedListener>([
  [80, { name: HTTP_LISTENER, protocol: "http" }],
  [443, { name: HTTPS_LISTENER, protocol: "https" }],
]);

/** Whether HTTPProxies are served on this Envoy listener too. */
export function isShared({ fleet, name }: Pick<Listener, "fleet" | "name">): boolean {
  return fleet === DEFAULT_FLEET && (name === HTTP_LISTENER || name === HTTPS_LISTENER);
}

/** The same, for a port of a Gateway. */
export function isSharedPort(fleet: string, port: number): boolean {
  return fleet === DEFAULT_FLEET && sharedListeners.has(port);
}

import { isIP } from "node:net";
import { dequal } from "dequal";
import { type LoadBalancerIngress, readLoadBalancer, resources } from "../api/index.ts";
import type { StatusSettings } from "../config/index.ts";
import { inform, type KubeContext } from "../kube/index.ts";

/** Where clients reach Envoy: the configured addresses, or else those of Envoy's Service. */
export class Addresses {
  /** Absent until known. */
  current: readonly LoadBalancerIngress[] | undefined;
  onChange: () => void = () => undefined;

  constructor(context: KubeContext, { addresses, envoyService }: StatusSettings, ownNamespace: string) {
    if (addresses.length > 0) {
      this.current = addresses.map((address) => (isIP(address) ? { ip: address } : { hostname: address }));
      return;
    }
    const { name, namespace = ownNamespace } = envoyService;
    const selection = { type: resources.service, namespace, fieldSelector: `metadata.name=${name}` };
    // Nothing waits for this watch: we may be forbidden to read that Service.
    inform(context, selection, (_key, raw) => this.set(readLoadBalancer(raw))).then(
      () => this.set(this.current ?? []),
      () => undefined,
    );
  }

  private set(addresses: readonly LoadBalancerIngress[]): void {
    if (dequal(addresses, this.current)) return;
    this.current = addresses;
    this.onChange();
  }
}

import { isIPv4 } from "node:net";
import { objectKey, readSecret, resources } from "../api/index.ts";
import type { Settings } from "../config/index.ts";
import { EnvoyServices } from "../fleet/envoy-services.ts";
import type { PodSettings } from "../fleet/manifests.ts";
import { workloadKey } from "../fleet/names.ts";
import { PodFailures } from "../fleet/pod-failures.ts";
import { type Issuer, Provisioner, type ProvisionerOptions } from "../fleet/provisioner.ts";
import { Workloads } from "../fleet/workloads.ts";
import { inform, type KubeContext } from "../kube/index.ts";
import { gatewayOf } from "../model/index.ts";
import type { FleetService } from "../status/index.ts";
import type { Keyring } from "../xds/index.ts";
import { isWildcardAddress } from "./identity.ts";
import type { Pipeline } from "./pipeline.ts";

const YEAR = 365 * 24 * 3_600_000;

/** Every replica's part in the Envoys of Gateways: it trusts their CA, and watches their Deployments and Services. */
export class DataPlanes {
  readonly workloads: Workloads;
  readonly pods = new PodFailures();
  readonly services = new EnvoyServices();
  private readonly sharedService: string;
  private keyring: Keyring | undefined;

  constructor(
    private readonly kube: KubeContext,
    private readonly settings: Settings,
    private readonly namespace: string,
  ) {
    this.workloads = new Workloads(settings.gateway.controllerName);
    const { name, namespace: ofService = namespace } = settings.status.envoyService;
    this.sharedService = objectKey(ofService, name);
    if (this.waitsForServices) this.services.watch(kube, [ofService], `kubernetes.io/service-name=${name}`);
  }

  serviceOf(fleet: string): FleetService {
    const gateway = gatewayOf(fleet);
    const key = gateway ? workloadKey(gateway) : this.sharedService;
    const { hasEndpoints = false, readySince = new Map() } = this.services.get(key) ?? {};
    return {
      key,
      expectsPods: hasEndpoints || (this.workloads.get(resources.deployment, key)?.expectsPods ?? false),
      readySince,
      addressSince: this.workloads.get(resources.service, key)?.addressSince,
    };
  }

  /** To be called once Gateway API is found in the cluster. */
  watch(keyring: Keyring | undefined): void {
    const { kube, namespace } = this;
    this.keyring = keyring;
    const { watchNamespaces } = this.settings.kubernetes;
    void this.workloads.watch(kube, watchNamespaces);
    if (this.waitsForServices) this.services.watch(kube, watchNamespaces, this.workloads.labelSelector);
    if (!this.settings.isShadow) this.pods.watch(kube, watchNamespaces, this.workloads.labelSelector);
    if (!keyring) return;
    const selection = {
      type: resources.secret,
      namespace,
      fieldSelector: `metadata.name=${this.caSecretName}`,
      onAccess: (): void => undefined,
    };
    void inform(kube, selection, (_key, raw) => keyring.trustAlso(readSecret(raw).data["tls.crt"] ?? ""));
  }

  /** For one term as leader. */
  provisioner(
    duringTerm: KubeContext,
    plans: Pipeline["plans"],
    listener: Pick<ProvisionerOptions, "onChange" | "onSynced">,
  ): Provisioner {
    const { tls, certgen } = this.settings.xds;
    const issue = tls || certgen ? this.issue : undefined;
    return new Provisioner(duringTerm, {
      plans,
      workloads: this.workloads,
      pods: this.pods,
      podSettings: this.podSettings,
      issue,
      lifetime: this.lifetime,
      ...listener,
    });
  }

  private get waitsForServices(): boolean {
    return !this.settings.isShadow && this.settings.ready.kubeProxyWait > 0;
  }

  private get caSecretName(): string {
    return `${this.settings.leaderElection.name}-gateway-ca`;
  }

  private get lifetime(): number {
    return this.settings.xds.certgen?.lifetime ?? YEAR;
  }

  private get podSettings(): PodSettings {
    const { xds, gateway, envoy } = this.settings;
    const ownAddress = isWildcardAddress(xds.address)
      ? `bulkhead-controller.${this.namespace}.svc`
      : xds.address;
    return {
      ...gateway,
      xds: { address: gateway.xdsAddress ?? ownAddress, port: xds.port },
      // `auto` asks for AAAA alone first, and the search for that goes on to name servers outside the cluster.
      dnsLookupFamily: isIPv4(xds.address) ? "v4" : "all",
      anyAddress: envoy.stats.address,
    };
  }

  private readonly issue: Issuer = async (current, fleet) => {
    // Loaded late: it is large, and most clusters have no Gateway.
    const { ensureFleetIdentity } = await import("../fleet/certificate-secrets.ts");
    const options = { namespace: this.namespace, name: this.caSecretName, lifetime: this.lifetime };
    return {
      ...(await ensureFleetIdentity(this.kube.client, options, current, fleet)),
      ca: this.keyring?.ca ?? "",
    };
  };
}

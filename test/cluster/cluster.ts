import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createCa, issueCertificate, type KeyPair } from "../../src/pki/issue.ts";
import type { Api } from "./api.ts";
import { ApiServer } from "./api-server.ts";
import { Backend, type BackendOptions } from "./backend.ts";
import { Controller, type ControllerOptions, run } from "./bulkhead.ts";
import { Envoy, type EnvoyOptions } from "./envoy.ts";
import { type Channel, gatewayCrdFolder, type Release } from "./gateway-crds.ts";
import { endpointSlice, service } from "./objects.ts";
import { programPath } from "./programs.ts";
import { sandboxFolder } from "./sandbox.ts";

const CRDS = fileURLToPath(new URL("../../deploy/crds", import.meta.url));

/** etcd and kube-apiserver, and whatever controllers, Envoys and backends are started beside them. */
export class Cluster {
  readonly folder = mkdtempSync(join(sandboxFolder(), "cluster-"));
  readonly apiServer = new ApiServer(this.folder);
  readonly controllers: Controller[] = [];
  readonly envoys: Envoy[] = [];
  ca: KeyPair;
  readonly backends: Backend[] = [];

  get api(): Api {
    return this.apiServer.api;
  }

  async start(): Promise<this> {
    this.ca = await createCa("test authority");
    await this.apiServer.start();
    return this;
  }

  async installCrds(): Promise<void> {
    await this.kubectl("apply", "--server-side", "--force-conflicts", "-f", CRDS);
    for (const path of [
      "v1/httpproxies",
      "v1/tlscertificatedelegations",
      "v1alpha1/extensionservices",
      "v1alpha1/contourconfigurations",
    ]) {
      await this.apiServer.untilServed(`/apis/projectcontour.io/${path}`);
    }
    for (const plural of ["hostgrants", "routepolicies"])
      await this.apiServer.untilServed(`/apis/bulkhead.dev/v1alpha1/${plural}`);
  }

  async installGatewayApi(channel: Channel = "experimental", release: Release = "v1.7.0"): Promise<void> {
    await this.kubectl(
      "apply",
      "--server-side",
      "--force-conflicts",
      "-f",
      gatewayCrdFolder(release, channel),
    );
    await this.kubectl("wait", "--for=condition=Established", "crd", "--all");
  }

  /** Returns what it prints, and throws if it fails. */
  async kubectl(...args: string[]): Promise<string> {
    const flags = [
      `--kubeconfig=${this.apiServer.kubeconfig()}`,
      `--cache-dir=${join(this.folder, "kubectl")}`,
    ];
    const { code, stdout, stderr } = await run(programPath("kubectl"), [...flags, ...args]);
    if (code !== 0) throw new Error(`kubectl ${args.join(" ")}: ${stderr}`);
    return stdout;
  }

  /** Returns what it prints, and throws if it fails. */
  async helm(...args: string[]): Promise<string> {
    const env = { KUBECONFIG: this.apiServer.kubeconfig(), HOME: this.folder };
    const { code, stdout, stderr } = await run(programPath("helm"), args, env);
    if (code !== 0) throw new Error(`helm ${args.join(" ")}: ${stderr}`);
    return stdout;
  }

  /** A replica that is not started yet. */
  controller(options: ControllerOptions = {}): Controller {
    const controller = new Controller(this.folder, { kubeconfig: this.apiServer.kubeconfig(), ...options });
    this.controllers.push(controller);
    return controller;
  }

  /** An Envoy that is not started yet. */
  envoy({ xdsPort }: Pick<Controller, "xdsPort">, options?: EnvoyOptions): Envoy {
    const envoy = new Envoy(this.folder, xdsPort, options);
    this.envoys.push(envoy);
    return envoy;
  }

  /** A backend with no Service. */
  pod(name: string, options?: BackendOptions): Promise<Backend> {
    const backend = new Backend(name, options);
    this.backends.push(backend);
    return backend.start();
  }

  /** A Service with one backend, which answers under the Service's name. */
  async backend(key: string, options: BackendOptions & { readonly port?: number } = {}): Promise<Backend> {
    const backend = await this.pod(key.split("/")[1], options);
    await this.api.apply(service(key, options.port), endpointSlice(key, [backend.address], backend.port));
    return backend;
  }

  /** An address of its own for a server that a test runs on this port, with a Service in front. */
  async reserve(key: string, port: number): Promise<string> {
    const { address } = new Backend(key);
    await this.api.apply(service(key), endpointSlice(key, [address], port));
    return address;
  }

  /** A certificate for this name, from the cluster's test CA. */
  certificate(name: string, options: object = {}): Promise<KeyPair> {
    return issueCertificate(this.ca, { commonName: name, dnsNames: [name], ...options });
  }

  /** Flags for `serve` or `bootstrap` that give it this key pair, and have it trust the test CA. */
  certificateFlags(side: "contour" | "envoy", { certificate, key }: KeyPair): string[] {
    const folder = mkdtempSync(join(this.folder, "pem-"));
    return Object.entries({
      cafile: this.ca.certificate,
      "cert-file": certificate,
      "key-file": key,
    }).map(([flag, content]) => {
      writeFileSync(join(folder, flag), content);
      return `--${side}-${flag}=${join(folder, flag)}`;
    });
  }

  /** Flags for `bootstrap` that give an Envoy the certificate in a Secret, by default the one that `serve --certgen` made. */
  async envoyCertificateFlags(namespace = "default", name = "envoycert"): Promise<string[]> {
    const { data } = await this.api.get({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { namespace, name },
    });
    return Object.entries({ cafile: "ca.crt", "cert-file": "tls.crt", "key-file": "tls.key" }).map(
      ([flag, entry]) => {
        writeFileSync(join(this.folder, `${name}-${entry}`), atob(data[entry]));
        return `--envoy-${flag}=${join(this.folder, `${name}-${entry}`)}`;
      },
    );
  }

  /** Ends the controllers and Envoys, and leaves the objects. */
  async stopFleet(): Promise<void> {
    const sidecars = this.envoys.map(({ sidecar }) => sidecar);
    const programs = [...this.envoys.splice(0), ...this.controllers.splice(0)].map(({ program }) => program);
    await Promise.all([...programs, ...sidecars].map((program) => program?.stop()));
  }

  async stop(): Promise<void> {
    for (const backend of this.backends) backend.stop();
    await Promise.all([this.stopFleet(), this.apiServer.stop()]);
  }
}

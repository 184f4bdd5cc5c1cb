/* Runs the admission webhook on one replica. It starts once the cluster is loaded. */
import { dequal } from "dequal";
import type { Settings, WebhookSettings } from "../../config/index.ts";
import { DEADLINE } from "../../inspect/webhook/protocol.ts";
import { Reviewer } from "../../inspect/webhook/reviewer.ts";
import { WebhookServer } from "../../inspect/webhook/server.ts";
import {
  hasStatus,
  inform,
  isWorthLogging,
  type KubeContext,
  pathOf,
  pause,
  secretReader,
} from "../../kube/index.ts";
import type { Identity } from "../../pki/identity.ts";
import { errorMessage } from "../../telemetry/index.ts";
import type { Pipeline } from "../pipeline.ts";
import type { Rebuilder } from "../rebuilder.ts";
import { ensureCertificate, readCertificate } from "./certificate.ts";
import { CONFIGURATION, configurationOf, hostOf, newPath, pathIn } from "./configuration.ts";

export interface WebhookContext {
  readonly kube: KubeContext;
  readonly settings: Settings;
  readonly namespace: string;
  readonly pipeline: Pipeline;
  readonly rebuilder: Rebuilder;
  isLeader(): boolean;
}

/** In milliseconds. */
const PERIOD = 1000;
const CERTIFICATE_PERIOD = 60_000;
const CHECKS_PER_LIFETIME = 20;

export class Webhook {
  private readonly server: WebhookServer;
  /** The configuration's. It is cluster-scoped, so it has our namespace in it. */
  private readonly name: string;
  private identity: Identity | undefined;
  private nextCertificateCheck = 0;
  /** As the configuration has it. */
  private path: string | undefined;
  /** The configuration or the certificate has changed since we last wrote the configuration. */
  private isWriteDue = true;

  constructor(
    private readonly own: WebhookSettings,
    private readonly context: WebhookContext,
  ) {
    const { kube, settings, namespace, pipeline, rebuilder } = context;
    const reviewer = new Reviewer({
      live: pipeline,
      settings,
      readSecret: secretReader(kube.client, DEADLINE / 2),
      catchUp: (lane) => rebuilder.catchUp(lane),
    });
    this.server = new WebhookServer(own, {
      ...kube,
      review: (request, deadline) => reviewer.review(request, deadline).finally(() => rebuilder.schedule()),
    });
    this.name = `${namespace}.${settings.leaderElection.name}`;
  }

  /** Until the context's signal aborts. */
  async run(): Promise<void> {
    const { kube } = this.context;
    kube.signal.addEventListener("abort", () => this.server.close());
    const selection = {
      type: CONFIGURATION,
      fieldSelector: `metadata.name=${this.name}`,
      onAccess: () => undefined,
    };
    await inform(kube, selection, (_key, raw) => {
      this.path = pathIn(raw);
      this.isWriteDue = true;
      // Someone may have replaced the Secret, and the leader may be announcing its new CA.
      this.nextCertificateCheck = 0;
      this.serve();
    });
    for (let failures = 0; !kube.signal.aborted; await pause(PERIOD, kube.signal)) {
      const [certificate] = await Promise.allSettled([this.refreshCertificate()]);
      const [registration] = await Promise.allSettled([this.register()]);
      const failure = [certificate, registration].find((one) => one.status === "rejected");
      if (!failure) failures = 0;
      // With 409, another replica has written the Secret first.
      else if (!hasStatus(failure.reason, 409) && !kube.signal.aborted && isWorthLogging(failures++))
        kube.logger.warn(
          { error: errorMessage(failure.reason).replace(/(?<=\/review\/)\w+/g, "...") },
          `cannot ${failure === certificate ? "get the webhook's certificate" : "register the webhook"}; trying again`,
        );
    }
  }

  private serve(): void {
    const { identity, path } = this;
    if (identity && path) this.server.use({ cert: identity.cert, key: identity.key, path });
  }

  private async refreshCertificate(): Promise<void> {
    const { certDir } = this.own;
    const identity = certDir ? readCertificate(certDir) : await this.ownCertificate();
    if (dequal(identity, this.identity)) return;
    this.identity = identity;
    this.isWriteDue = true;
    this.serve();
  }

  private async ownCertificate(): Promise<Identity | undefined> {
    if (performance.now() < this.nextCertificateCheck) return this.identity;
    const { kube, settings, namespace } = this.context;
    const { lifetime } = this.own;
    const secretName = `${settings.leaderElection.name}-webhook`;
    this.nextCertificateCheck =
      performance.now() + Math.min(CERTIFICATE_PERIOD, lifetime / CHECKS_PER_LIFETIME);
    try {
      return await ensureCertificate(kube.client, {
        namespace,
        secretName,
        host: hostOf(this.own, namespace),
        lifetime,
      });
    } catch (cause) {
      this.nextCertificateCheck = 0;
      throw cause;
    }
  }

  /** A write that changes nothing causes no event, so this comes to rest. */
  private async register(): Promise<void> {
    const { kube, settings, namespace, isLeader } = this.context;
    const { name, identity, path = newPath() } = this;
    if (!this.isWriteDue || !identity || !isLeader()) return;
    const body = configurationOf(settings, this.own, { name, namespace, path, ca: identity.ca });
    this.isWriteDue = false;
    try {
      await kube.client.apply(pathOf(CONFIGURATION, undefined, name), body, kube.signal);
    } catch (cause) {
      this.isWriteDue = true;
      throw cause;
    }
  }
}

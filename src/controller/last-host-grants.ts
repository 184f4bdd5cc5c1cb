import { resources } from "../api/index.ts";
import {
  describeGrants,
  grantsAsBinaryData,
  LAST_HOST_GRANTS,
  readLastHostGrants,
} from "../api/last-host-grants.ts";
import type { Inputs } from "../dag/index.ts";
import {
  inform,
  isWorthLogging,
  type KubeContext,
  pathOf,
  resourceVersionOf,
  retryDelay,
  Workers,
} from "../kube/index.ts";
import { errorMessage } from "../telemetry/index.ts";
import type { Watches } from "./watches.ts";

/** Keeps a copy of the HostGrants, so that losing the right to read them opens no host after a restart. Every replica reads it, and the leader writes it. */
export class LastHostGrants {
  /** Undefined while there is no ConfigMap. */
  private stored: { readonly resourceVersion: string; readonly text: string | undefined } | undefined;
  private writer: Workers | undefined;
  private failures = 0;

  constructor(
    private readonly inputs: Inputs,
    private readonly namespace: string,
  ) {
    inputs.hostGrants.listen(() => this.enqueue());
    inputs.unreadableKinds.listen(() => this.enqueue());
  }

  /** Resolves once the copy is in the inputs, or is found absent or forbidden. */
  watch(watches: Watches): Promise<void> {
    const selection = {
      type: resources.configMap,
      namespace: this.namespace,
      fieldSelector: `metadata.name=${LAST_HOST_GRANTS}`,
      onAccess: (): void => undefined,
    };
    return inform(watches.context, selection, (_key, raw) => {
      const grants = raw === undefined ? undefined : readLastHostGrants(raw);
      if (raw !== undefined && !grants)
        watches.context.logger.warn({ configMap: LAST_HOST_GRANTS }, "the copy of the HostGrants is damaged");
      this.stored =
        raw === undefined
          ? undefined
          : { resourceVersion: resourceVersionOf(raw), text: grants && describeGrants(grants) };
      watches.set(this.inputs.lastHostGrants, LAST_HOST_GRANTS, grants);
      this.enqueue();
    });
  }

  /** Writes until the context's signal aborts. */
  lead(context: KubeContext): void {
    const writer = new Workers(async () => {
      try {
        await this.write(context);
        this.failures = 0;
      } catch (cause) {
        if (context.signal.aborted) return;
        if (isWorthLogging(this.failures))
          context.logger.warn(
            { error: errorMessage(cause) },
            "cannot store the copy of the HostGrants; trying again",
          );
        writer.enqueueAfter(LAST_HOST_GRANTS, retryDelay(this.failures++));
      }
    });
    context.signal.addEventListener("abort", () => writer.stop());
    this.writer = writer;
    this.enqueue();
  }

  private enqueue(): void {
    this.writer?.enqueue(LAST_HOST_GRANTS);
  }

  private async write({ client, signal }: KubeContext): Promise<void> {
    const { inputs, namespace, stored } = this;
    if (signal.aborted || inputs.unreadableKinds.get(resources.hostGrant.kind)) return;
    const grants = [...inputs.hostGrants.entries()].map(([, grant]) => grant);
    const text = describeGrants(grants);
    if (stored ? stored.text === text : grants.length === 0) return;
    const written = await client.call({
      method: stored ? "PUT" : "POST",
      path: pathOf(resources.configMap, namespace, stored && LAST_HOST_GRANTS),
      body: {
        metadata: { name: LAST_HOST_GRANTS, resourceVersion: stored?.resourceVersion },
        binaryData: grantsAsBinaryData(grants),
      },
      signal,
    });
    // If the watch has shown a version meanwhile, it will also show this one.
    if (this.stored === stored) this.stored = { resourceVersion: resourceVersionOf(written), text };
  }
}

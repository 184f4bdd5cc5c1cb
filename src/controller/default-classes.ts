/*
 * `--unclassed-ingresses=auto`, for an install that could not look at the cluster, as with `helm template` and the plain manifests.
 * The first replica chooses what to leave to other controllers and stores that, so a controller that comes later takes no route away.
 */
import { type ObjectMeta, readIngressClass, readMeta, resources } from "../api/index.ts";
import { fieldsOf, textOf } from "../api/lenient.ts";
import type { Settings } from "../config/index.ts";
import { INGRESS_CONTROLLER, LEFT_TO_OTHERS, type LeftToOthers } from "../dag/index.ts";
import {
  hasStatus,
  isWorthLogging,
  type KubeContext,
  list,
  pathOf,
  pause,
  Refusals,
  resourceVersionOf,
  retryDelay,
} from "../kube/index.ts";
import { errorMessage } from "../telemetry/index.ts";

interface IngressClass {
  readonly metadata: ObjectMeta;
  readonly controller: string;
}

/** The chart's mark on the IngressClass of a release that has `--default-classes`. */
const TAKES_UNCLASSED = "bulkhead.dev/takes-unclassed";
const CONTOUR = "projectcontour.io/";

export class DefaultClassChoice {
  private readonly classRefusals: Refusals;
  private readonly storeRefusals: Refusals;

  constructor(
    private readonly kube: KubeContext,
    private readonly settings: Settings,
    private readonly namespace: string,
  ) {
    const request = { verb: "list", isOptional: true } as const;
    this.classRefusals = new Refusals(kube.probe, { ...request, type: resources.ingressClass });
    this.storeRefusals = new Refusals(kube.probe, { ...request, type: resources.configMap, namespace });
  }

  /** Retries until the API server answers. */
  async settle(): Promise<LeftToOthers> {
    const { logger, signal } = this.kube;
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        const leftToOthers = await this.loadOrChoose();
        logger.info({ leftToOthers, configMap: this.name }, "settled who serves objects with no class");
        return leftToOthers;
      } catch (cause) {
        if (isWorthLogging(failures))
          logger.warn(
            { error: errorMessage(cause) },
            "cannot settle who serves objects with no class; trying again",
          );
        await pause(retryDelay(failures), signal);
      }
    }
    return "DefaultClasses";
  }

  private get name(): string {
    return `${this.settings.leaderElection.name}-classes`;
  }

  private async loadOrChoose(): Promise<LeftToOthers> {
    const classes = await unlessForbidden(this.listClasses(), this.classRefusals);
    const own = classes?.find(({ metadata }) => this.settings.routing.namedClasses.includes(metadata.name));
    // The ConfigMap outlives an uninstall. The IngressClass does not, so its UID tells a new install.
    const ingressClassUid = own?.metadata.uid ?? "";
    const [stored] = (await unlessForbidden(this.listStored(), this.storeRefusals)) ?? [];
    const data = fieldsOf(fieldsOf(stored).data);
    const earlier = LEFT_TO_OTHERS.find((one) => one === data.leftToOthers);
    if (earlier && (!own || data.ingressClassUid === ingressClassUid)) return earlier;

    const isUpgrade = !stored && (await this.hasLedSince(own?.metadata.creationTimestamp));
    const leftToOthers = isUpgrade ? "Nothing" : choose(classes?.filter((one) => one !== own));
    await unlessForbidden(this.store({ leftToOthers, ingressClassUid }, stored), this.storeRefusals);
    return leftToOthers;
  }

  private async listClasses(): Promise<IngressClass[]> {
    const classes: IngressClass[] = [];
    await list(this.kube.client, { path: pathOf(resources.ingressClass) }, (raw) =>
      classes.push({ metadata: readMeta(raw), controller: readIngressClass(raw) }),
    );
    return classes;
  }

  private listStored(): Promise<unknown[]> {
    return this.listNamed(pathOf(resources.configMap, this.namespace), this.name);
  }

  /** A leader that stored no choice was of an earlier release, which served every default class. */
  private async hasLedSince(installedAt: string | undefined): Promise<boolean> {
    const { enabled, name, namespace = this.namespace } = this.settings.leaderElection;
    const [lease] = enabled ? await this.listNamed(pathOf(resources.lease, namespace), name) : [];
    const renewedAt = textOf(fieldsOf(fieldsOf(lease).spec).renewTime);
    return renewedAt !== undefined && (!installedAt || Date.parse(renewedAt) > Date.parse(installedAt));
  }

  /** A list, since a 404 for one object may be a passing refusal. */
  private async listNamed(path: string, name: string): Promise<unknown[]> {
    const found: unknown[] = [];
    const query = { fieldSelector: `metadata.name=${name}` };
    await list(this.kube.client, { path, query }, (raw) => found.push(raw));
    return found;
  }

  /** Throws if another replica stored its choice first, which the next attempt then finds. */
  private async store(data: object, replaced: unknown): Promise<void> {
    if (this.settings.isShadow) return;
    await this.kube.client.call({
      method: replaced ? "PUT" : "POST",
      path: pathOf(resources.configMap, this.namespace, replaced ? this.name : undefined),
      body: { metadata: { name: this.name, resourceVersion: resourceVersionOf(replaced) }, data },
    });
  }
}

/** `others` is undefined if we may not list IngressClasses. */
function choose(others: readonly IngressClass[] | undefined): LeftToOthers {
  const servesProxies = ({ controller, metadata }: IngressClass): boolean =>
    controller.startsWith(CONTOUR) || metadata.annotations[TAKES_UNCLASSED] === "true";
  if (others?.some(servesProxies)) return "DefaultClasses";
  return others?.every(({ controller }) => controller === INGRESS_CONTROLLER)
    ? "Nothing"
    : "UnclassedIngresses";
}

/** Returns undefined on a lasting 403. */
async function unlessForbidden<Value>(call: Promise<Value>, refusals: Refusals): Promise<Value | undefined> {
  try {
    return await call;
  } catch (cause) {
    if (hasStatus(cause, 403) && (await refusals.areLasting(403))) return undefined;
    throw cause;
  }
}

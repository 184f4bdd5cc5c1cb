/*
 * An API server that is starting answers 403 until it has read RBAC, and 404 until it has read the CRDs. So do the first seconds
 * of an install. This tells such a passing refusal from that of a cluster that lacks the right or the CRD.
 */
import { type ResourceType, resources } from "../api/index.ts";
import { fieldsOf, itemsOf } from "../api/lenient.ts";
import { ApiError, type Call, type KubeClient, pathOf } from "./client.ts";

export interface RefusedRequest {
  readonly verb: "list" | "get";
  readonly type: ResourceType;
  readonly namespace?: string | undefined;
  readonly isOptional: boolean;
}

/** For what the API server's other answers say about a refusal, how long it must repeat to count as lasting, in milliseconds. */
const PATIENCE = {
  /** The kind is in neither discovery nor a CRD. Most clusters start this way for Gateway API, and so must not wait. */
  confirmed: 0,
  /** Nothing speaks against it, but a right may be a moment behind its ServiceAccount. */
  plausible: 6000,
  /** The API server also says that we have the right, or that it has the kind. */
  contradicted: 20_000,
  /** The API server's /readyz fails. */
  unready: 60_000,
};

/** "outage": a required kind is refused too. The refusal then says nothing about its own kind, however long it lasts. */
type Evidence = keyof typeof PATIENCE | "outage";

const BUILT_IN_GROUP = /^(|apps|(networking|discovery|coordination|apiextensions)\.k8s\.io)$/;

/** Asks the API server what else it knows about a refusal. */
export class RefusalProbe {
  constructor(
    private readonly client: KubeClient,
    /** One in which we can list HTTPProxies. Absent if we can in all. */
    private readonly watchedNamespace: string | undefined,
    private readonly signal: AbortSignal,
  ) {}

  async evidenceOn(request: RefusedRequest, status: number): Promise<Evidence> {
    const [isUp, isReady] = await Promise.all([
      !request.isOptional || this.listsRequiredKind(),
      this.isReady(),
    ]);
    if (!isUp) return "outage";
    if (!isReady) return "unready";
    if (status === 403) return (await this.isAllowed(request)) ? "contradicted" : "plausible";
    if (BUILT_IN_GROUP.test(request.type.group)) return "contradicted";
    const answers = await Promise.all([this.isDiscovered(request.type), this.hasCrd(request.type)]);
    if (answers.includes(true)) return "contradicted";
    return answers.includes(false) ? "confirmed" : "plausible";
  }

  /** HTTPProxies need both RBAC and the CRDs to be loaded. */
  private async listsRequiredKind(): Promise<boolean> {
    const path = pathOf(resources.httpProxy, this.watchedNamespace);
    return (await this.ask({ path, query: { limit: "1" } })) !== undefined;
  }

  /** A proxy in between may not pass /readyz on, so only a 5xx counts. */
  private isReady(): Promise<boolean> {
    return this.client.text({ path: "/readyz", accept: "*/*", signal: this.signal }).then(
      () => true,
      (cause) => cause instanceof ApiError && cause.status < 500,
    );
  }

  private async isAllowed({ verb, type, namespace }: RefusedRequest): Promise<boolean> {
    const review = await this.ask({
      method: "POST",
      path: "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
      body: { spec: { resourceAttributes: { verb, group: type.group, resource: type.plural, namespace } } },
    });
    return fieldsOf(fieldsOf(review).status).allowed === true;
  }

  /** Returns undefined if discovery does not answer. */
  private async isDiscovered(type: ResourceType): Promise<boolean | undefined> {
    const { groups } = fieldsOf(await this.ask({ path: "/apis" }));
    if (!groups) return undefined;
    const group = itemsOf(groups).find((one) => fieldsOf(one).name === type.group);
    const served = itemsOf(fieldsOf(group).versions).map((one) => fieldsOf(one).version);
    for (const version of versionsOf(type).filter((one) => served.includes(one))) {
      const listed = fieldsOf(await this.ask({ path: `/apis/${type.group}/${version}` })).resources;
      if (!listed || itemsOf(listed).some((one) => fieldsOf(one).name === type.plural)) return true;
    }
    return false;
  }

  /** A CRD is stored before discovery has it. Returns undefined if we may not list CRDs. */
  private async hasCrd(type: ResourceType): Promise<boolean | undefined> {
    const query = { fieldSelector: `metadata.name=${type.plural}.${type.group}` };
    const { items } = fieldsOf(await this.ask({ path: pathOf(resources.crd), query }));
    if (!items) return undefined;
    return itemsOf(items)
      .flatMap((crd) => itemsOf(fieldsOf(fieldsOf(crd).spec).versions).map(fieldsOf))
      .some(({ name, served }) => served === true && versionsOf(type).some((one) => one === name));
  }

  /** Returns undefined on any failure. */
  private ask(call: Call): Promise<unknown> {
    return this.client.call({ ...call, signal: this.signal }).catch(() => undefined);
  }
}

/** The refusals that one request has had in a row. */
export class Refusals {
  private startedAt: number | undefined;
  private latest:
    | { readonly status: number; readonly evidence: Evidence; readonly since: number }
    | undefined;

  constructor(
    private readonly probe: RefusalProbe,
    private readonly request: RefusedRequest,
  ) {}

  /** Takes one more 403 or 404. Returns false while it may be passing, and the request should be repeated. */
  async areLasting(status: number): Promise<boolean> {
    const evidence = await this.probe.evidenceOn(this.request, status);
    if (evidence === "outage") {
      this.reset();
      return false;
    }
    const now = performance.now();
    this.startedAt ??= now;
    if (this.latest?.status !== status || this.latest.evidence !== evidence)
      this.latest = { status, evidence, since: now };
    // The second bound is for evidence that keeps changing.
    return now - this.latest.since >= PATIENCE[evidence] || now - this.startedAt >= PATIENCE.unready;
  }

  /** To be called when the request has any other outcome. */
  reset(): void {
    this.startedAt = undefined;
    this.latest = undefined;
  }
}

export function versionsOf({ version, olderVersions = [] }: ResourceType): string[] {
  return [version, ...olderVersions];
}

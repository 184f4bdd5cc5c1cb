/* Applies the neighbours' objects, and waits until the Envoys have what they compile to. */
import pLimit from "p-limit";
import { expect, vi } from "vitest";
import type { KubeObject } from "../../cluster/api.ts";
import type { Cluster } from "../../cluster/cluster.ts";
import { GROUP, gatewayObject, parent } from "../../cluster/gateway-objects.ts";
import { ingress, ingressPath, object, route, site } from "../../cluster/objects.ts";
import { idOf, placeholdersIn } from "./generator.ts";
import { BOUND, DEDICATED, NEIGHBOURS } from "./names.ts";

const KINDS_WITHOUT_CONDITIONS = [
  "Ingress",
  "TLSCertificateDelegation",
  "ReferenceGrant",
  "Secret",
  "ConfigMap",
];
export const placeholders = new Map(NEIGHBOURS.flatMap(placeholdersIn).map((one) => [idOf(one), one]));

const waitFor = <T>(check: () => Promise<T>) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

export class Delivery {
  /** The objects of the present neighbours that the API server accepted. */
  present: KubeObject[] = [];
  private edits = 0;

  constructor(private readonly cluster: Cluster) {}

  /** Takes the last neighbours' objects away, and applies these. */
  async replaceWith(objects: readonly KubeObject[]): Promise<void> {
    const { api } = this.cluster;
    const errors = await Promise.all(objects.map((one) => api.apply(one).then(() => undefined, String)));
    expect(errors.filter((error) => error && !error.includes(": 422 "))).toEqual([]);
    const accepted = objects.filter((_, index) => !errors[index]);
    const kept = new Set(accepted.map(idOf));
    const gone = this.present.filter((one) => !kept.has(idOf(one)));
    this.present = accepted;
    await Promise.all(
      gone.map((one) =>
        placeholders.has(idOf(one)) ? api.apply(placeholders.get(idOf(one))) : api.delete(one),
      ),
    );
  }

  /** Returns each object's conditions, once no Envoy has anything left to receive or to warm. */
  async untilDelivered(objects: readonly KubeObject[]) {
    const sentinels = this.nextSentinels();
    await this.cluster.api.apply(...sentinels);
    for (const sentinel of sentinels.filter(hasConditions)) {
      await waitFor(async () => {
        const ready = (await this.conditionsOf(sentinel)).filter(({ type }) => type === "Ready");
        expect(new Set(ready.map(({ reason }) => reason)), idOf(sentinel)).toEqual(new Set(["Ready"]));
      });
    }
    const conditions = new Map<KubeObject, { type: string; status: string; reason: string }[]>();
    const read = async (one: KubeObject) => conditions.set(one, await waitFor(() => this.conditionsOf(one)));
    const limit = pLimit(4);
    await Promise.all(objects.filter(hasConditions).map((one) => limit(read, one)));
    await waitFor(() => this.expectIdleEnvoys());
    return conditions;
  }

  /**
   * Some kinds have no status that says that the controller has read them. A watch keeps the order of its kind,
   * so a later object of each such kind stands for them: neither route is Ready before its grant is read.
   */
  private nextSentinels(): KubeObject[] {
    const name = ++this.edits % 2 ? "odd" : "even";
    return [
      object("projectcontour.io/v1", "TLSCertificateDelegation", "sentinel/grant", {
        spec: { delegations: [{ secretName: name, targetNamespaces: ["platform"] }] },
      }),
      site("platform/sentinel", "proxy.sentinel.test", { tls: { secretName: `sentinel/${name}` } }, [
        route("/", "sentinel"),
      ]),
      gatewayObject("ReferenceGrant", "sentinel/grant", {
        from: [{ group: GROUP, kind: "HTTPRoute", namespace: "platform" }],
        to: [{ group: "", kind: "Service", name }],
      }),
      gatewayObject("HTTPRoute", "platform/sentinel", {
        parentRefs: [parent(BOUND), parent(DEDICATED)],
        hostnames: ["route.sentinel.test"],
        rules: [{ backendRefs: [{ namespace: "sentinel", name, port: 80 }] }],
      }),
      ingress("platform/sentinel", "ingress.sentinel.test", [ingressPath(`/${this.edits}`, "sentinel")]),
    ];
  }

  /** Throws unless they are all about the present generation, and final. */
  private async conditionsOf(one: KubeObject) {
    const { metadata, status = {} } = await this.cluster.api.get(one);
    const conditions = [
      status,
      ...(one.kind.endsWith("Route") ? (status.parents ?? []) : []),
      ...(status.ancestors ?? []),
    ].flatMap((holder) => holder.conditions ?? []);
    const isFinal = ({ type, reason, observedGeneration }) =>
      observedGeneration === metadata.generation &&
      !(type === "Ready" && ["Pending", "Unconfirmed"].includes(reason));
    if (conditions.length > 0 && conditions.every(isFinal)) return conditions;
    throw new Error(`${idOf(one)} has no final status: ${JSON.stringify({ spec: one.spec, status })}`);
  }

  private async expectIdleEnvoys(): Promise<void> {
    const {
      controllers: [controller],
      envoys,
    } = this.cluster;
    expect(await envoys[0].outcome(`http://ingress.sentinel.test/${this.edits}`)).toBe("sentinel");
    for (const envoy of envoys) expect(await envoy.stat("^(listener|cluster)_manager.*warming")).toBe(0);
    expect((await controller.fleet()).envoys.map(({ lagsOn }) => lagsOn)).toEqual(envoys.map(() => []));
  }
}

function hasConditions({ kind }: KubeObject): boolean {
  return !KINDS_WITHOUT_CONDITIONS.includes(kind);
}

/* A cluster in memory, for the cases of `status` and `wait` that depend only on what can be read. */
import { publicSettings, publishedAsData, SETTINGS_LABEL } from "../../src/config/published.ts";
import { FORBIDDEN, type ObjectSource } from "../../src/inspect/object-reader.ts";
import type { KubeObject } from "../cluster/api.ts";
import { object } from "../cluster/objects.ts";

type MayRead = (plural: string, namespace: string | undefined) => boolean;

/** It reads `objects` at each call, so a test may change them meanwhile. */
export function memorySource(objects: KubeObject[], mayRead: MayRead = () => true): ObjectSource {
  const list: ObjectSource["list"] = async ({ kind, plural }, namespace, label) =>
    mayRead(plural, namespace)
      ? objects
          .filter((one) => one.kind === kind && (!namespace || one.metadata.namespace === namespace))
          .filter(({ metadata }) => !label || metadata.labels?.[label])
          .map((one) => ({ ...one, metadata: { generation: 1, ...one.metadata } }))
      : FORBIDDEN;
  return {
    list,
    async get(type, namespace, name) {
      const all = await list(type, namespace);
      return all === FORBIDDEN ? all : all.find(({ metadata }) => metadata.name === name);
    },
  };
}

/** The ConfigMap and the Lease that a leader publishes. */
export function published(key: string, { flags = {}, file = {}, lease = {}, leftToOthers = undefined } = {}) {
  const data = publishedAsData({ version: "1.2.3", leftToOthers, ...publicSettings(flags, file) });
  const spec = {
    holderIdentity: "a",
    leaseDurationSeconds: 3600,
    renewTime: new Date().toISOString(),
    ...lease,
  };
  const annotations = { "bulkhead.dev/has-shared-envoys": "true" };
  return [
    object("v1", "ConfigMap", `${key}-settings`, { data }, { labels: { [SETTINGS_LABEL]: "true" } }),
    object("coordination.k8s.io/v1", "Lease", `${key}-settings`, { spec }, { annotations }),
  ];
}

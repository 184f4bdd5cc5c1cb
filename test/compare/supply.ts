/* Makes up the Services, backends and Secrets that some objects name. */
import type { KubeObject } from "../cluster/api.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { caSecret, endpointSlice, service, tlsSecret } from "../cluster/objects.ts";
import { valuesOf } from "./probes.ts";

const made = new Map<string, Promise<unknown>>();

function once(key: string, make: () => Promise<unknown>) {
  if (!made.has(key)) made.set(key, make());
  return made.get(key);
}

export async function supply(cluster: Cluster, objects: readonly KubeObject[]): Promise<void> {
  const written = objects
    .filter(({ kind }) => kind === "Service")
    .map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
  for (const { spec, metadata } of objects) {
    const keyOf = (name) => (name.includes("/") ? name : `${metadata.namespace}/${name}`);
    const passes = valuesOf(objects, "passthrough").includes(true);
    for (const { name, port, protocol, validation } of [
      ...valuesOf(spec, "services").flat(),
      ...valuesOf(spec, "service"),
    ]) {
      if (written.includes(keyOf(name))) continue;
      const [number, isTls] = [port.number ?? port, passes || validation || ["tls", "h2"].includes(protocol)];
      const options = {
        h2c: protocol === "h2c",
        tls: isTls ? await cluster.certificate(validation?.subjectName ?? name) : undefined,
      };
      // Without a protocol, `validation` is a deliberate difference: Contour then sends plain text.
      const annotations = validation && { "projectcontour.io/upstream-protocol.tls": String(number) };
      const pod = await cluster.pod(name, options);
      await cluster.api.apply(
        service(keyOf(name), number, { annotations }),
        endpointSlice(keyOf(name), [pod.address], pod.port),
      );
    }
    for (const key of valuesOf(spec, "secretName").map(keyOf))
      await once(key, async () =>
        cluster.api.apply(tlsSecret(key, await cluster.certificate(key.split("/")[1]))),
      );
    for (const key of valuesOf(spec, "caSecret").map(keyOf))
      await once(key, () => cluster.api.apply(caSecret(key, cluster.ca)));
  }
}

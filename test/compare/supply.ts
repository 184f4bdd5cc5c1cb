/* Makes up the Services, backends and Secrets that some objects name. */
import type { KubeObject } from "../cluster/api.ts";
import { Backend } from "../cluster/backend.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { caSecret, endpointSlice, service, tlsSecret } from "../cluster/objects.ts";
import { valuesOf } from "./probes.ts";

const made = new Map<string, Promise<unknown>>();

function once(key: string, make: () => Promise<unknown>) {
  if (!made.has(key)) made.set(key, make());
  return made.get(key);
}

/** The health probes that the backends have seen, by the address of the Envoy that sent them. */
export type HealthProbes = Map<string, Set<string>>;

/** As a `healthPort`: one that passes every probe, and one where nothing listens. */
export const [OPEN_PORT, CLOSED_PORT] = [81, 82];

function recordProbes(probes: HealthProbes, server: string) {
  return ({ method, url, httpVersion, headers, socket }) => {
    if (headers["user-agent"] !== "Envoy/HC") return;
    const host = headers.host ?? headers[":authority"];
    const seen = `${server}: ${method} ${url} HTTP/${httpVersion}, Host ${host}, SNI ${socket.servername}`;
    probes.set(socket.remoteAddress, (probes.get(socket.remoteAddress) ?? new Set<string>()).add(seen));
  };
}

/** A backend whose name ends in a status, such as `a-503`, answers /healthz with it. */
export async function supply(cluster: Cluster, objects: readonly KubeObject[]): Promise<HealthProbes> {
  const probes: HealthProbes = new Map();
  const written = objects
    .filter(({ kind }) => kind === "Service")
    .map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
  for (const { spec, metadata } of objects) {
    const keyOf = (name) => (name.includes("/") ? name : `${metadata.namespace}/${name}`);
    const passes = valuesOf(objects, "passthrough").includes(true);
    for (const { name, port, protocol, validation, healthPort, weight } of [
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
      // Only Contour probes a service with a weight of 0.
      const onRequest = weight === 0 ? undefined : recordProbes(probes, name);
      const pod = await cluster.pod(name, { ...options, onRequest });
      pod.health = Number(/-([2-5]\d\d)$/.exec(name)?.[1] ?? 200);
      const [front, slice] = [
        service(keyOf(name), number, { annotations }),
        endpointSlice(keyOf(name), [pod.address], pod.port),
      ];
      if (healthPort) {
        front.spec.ports.push({ name: "health", port: healthPort });
        slice.ports.push({ name: "health", port: 8000 + healthPort });
      }
      if (healthPort === OPEN_PORT) {
        const health = new Backend(name, {
          ...options,
          onRequest: recordProbes(probes, `${name}'s health port`),
        });
        cluster.backends.push(
          await Object.assign(health, { address: pod.address, port: 8000 + OPEN_PORT }).start(),
        );
      }
      await cluster.api.apply(front, slice);
    }
    for (const key of valuesOf(spec, "secretName").map(keyOf))
      await once(key, async () =>
        cluster.api.apply(tlsSecret(key, await cluster.certificate(key.split("/")[1]))),
      );
    for (const key of valuesOf(spec, "caSecret").map(keyOf))
      await once(key, () => cluster.api.apply(caSecret(key, cluster.ca)));
  }
  return probes;
}

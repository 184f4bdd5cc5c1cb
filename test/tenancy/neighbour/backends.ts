/* The backends, which show each request to the judge, and what else the objects of the test refer to. */
import { generateKeyPairSync } from "node:crypto";
import { createCa } from "../../../src/pki/issue.ts";
import type { KubeObject } from "../../cluster/api.ts";
import type { Cluster } from "../../cluster/cluster.ts";
import { caConfigMap } from "../../cluster/gateway-objects.ts";
import { caSecret, endpointSlice, object, service, tlsSecret } from "../../cluster/objects.ts";
import type { Judge } from "./judge.ts";
import { NEIGHBOURS, OWNER, OWNER_GRANTS } from "./names.ts";
import { keySetSecret } from "./owner.ts";

export async function startOwnerBackends(cluster: Cluster, judge: Judge): Promise<void> {
  for (const name of ["s", "t", "private", "secure"]) {
    const tls =
      name === "secure"
        ? await cluster.certificate("the owner's backend", { dnsNames: OWNER_GRANTS })
        : undefined;
    await cluster.backend(`${OWNER}/${name}`, { tls, onRequest: (request) => judge.ownerSaw(name, request) });
  }
}

export async function startSentinelBackends(cluster: Cluster): Promise<void> {
  const pair = await cluster.certificate("proxy.sentinel.test");
  await Promise.all(
    ["platform/sentinel", "sentinel/odd", "sentinel/even"].map((key) => cluster.backend(key)),
  );
  await cluster.api.apply(tlsSecret("sentinel/odd", pair), tlsSecret("sentinel/even", pair));
}

/** A UDPRoute needs a UDP port. Nothing is sent to it. */
function withUdp(tcpService, slice): KubeObject[] {
  const both = ([port]) => [port, { ...port, name: "udp", protocol: "UDP" }];
  return [
    { ...tcpService, spec: { ...tcpService.spec, ports: both(tcpService.spec.ports) } },
    { ...slice, ports: both(slice.ports) },
  ];
}

/** All neighbours share them, and a certificate that claims the owner's names. Returns the address of the one with TLS. */
export async function startNeighbourBackends(cluster: Cluster, judge: Judge): Promise<string> {
  const pair = await cluster.certificate("neighbour", { dnsNames: [...OWNER_GRANTS, "*.corp.test"] });
  const names = ["s", "t", "tunnel", "secure"];
  const pods = await Promise.all(
    names.map((name) =>
      cluster.pod(`neighbour-${name}`, {
        tls: name === "secure" ? pair : undefined,
        onRequest: (request) => judge.neighbourSaw(name, request),
      }),
    ),
  );
  const [ca, { publicKey }] = [
    await createCa("neighbour"),
    generateKeyPairSync("ec", { namedCurve: "P-256" }),
  ];
  await cluster.api.apply(
    ...NEIGHBOURS.flatMap((namespace) => [
      ...pods.flatMap(({ address, port }, index) =>
        withUdp(
          service(`${namespace}/${names[index]}`),
          endpointSlice(`${namespace}/${names[index]}`, [address], port),
        ),
      ),
      tlsSecret(`${namespace}/tls`, pair),
      caSecret(`${namespace}/ca`, ca),
      caConfigMap(`${namespace}/ca`, ca),
      keySetSecret(`${namespace}/jwks`, publicKey),
      object("v1", "Secret", `${namespace}/users`, {
        data: { auth: btoa("ann:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g=") },
      }),
      object("v1", "Secret", `${namespace}/client`, {
        data: { "client-secret": btoa("the neighbours' own") },
      }),
    ]),
  );
  const { address, port } = pods.at(-1);
  return `${address}:${port}`;
}

/* A controller's admission webhook, as the API server of a local cluster finds it. */
import { request } from "node:https";
import { text } from "node:stream/consumers";
import type { KubeObject } from "../cluster/api.ts";
import type { Cluster } from "../cluster/cluster.ts";

export const CONFIGURATIONS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";

export function webhookFlags(mode: string, port: number, calledPort = port): string[] {
  return [`--webhook=${mode}`, `--webhook-port=${port}`, `--webhook-url=https://127.0.0.1:${calledPort}`];
}

/** The `clientConfig` that the leader has written, if it has. */
export async function registrationIn({ api }: Cluster) {
  const [configuration] = await api.list(CONFIGURATIONS);
  return configuration?.webhooks?.[0]?.clientConfig;
}

export function reviewOf(object: KubeObject, oldObject?: KubeObject): string {
  const { apiVersion, kind, metadata } = object;
  const request = {
    uid: "1",
    kind: { group: apiVersion.split("/")[0], kind },
    namespace: metadata.namespace,
  };
  return JSON.stringify({ request: { ...request, object, oldObject } });
}

/** Calls the webhook as the API server does. */
export function post({ url, caBundle }, body: string, agent: object | false = false) {
  return new Promise<{ status: number; body: string; serial: string }>((resolve, reject) => {
    request(url, { method: "POST", ca: atob(caBundle), agent }, (response) => {
      const serial = response.socket.getPeerCertificate().serialNumber;
      text(response).then((answer) => resolve({ status: response.statusCode, body: answer, serial }), reject);
    })
      .on("error", reject)
      .end(body);
  });
}

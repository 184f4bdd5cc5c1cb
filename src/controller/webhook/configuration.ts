/* The ValidatingWebhookConfiguration. The chart makes it empty, so that no render has a certificate, and the leader fills it in. */
import { randomBytes } from "node:crypto";
import { fieldsOf, itemsOf, type ResourceType, textOf } from "../../api/index.ts";
import type { Settings, WebhookSettings } from "../../config/index.ts";
import { reviewedKinds } from "../../inspect/webhook/edit.ts";
import { TIMEOUT_SECONDS } from "../../inspect/webhook/protocol.ts";

export const CONFIGURATION: ResourceType = {
  group: "admissionregistration.k8s.io",
  version: "v1",
  kind: "ValidatingWebhookConfiguration",
  plural: "validatingwebhookconfigurations",
};

const WEBHOOK_NAME = "check.bulkhead.dev";

/** The API server shows a webhook no credentials unless its own flags say so. So the path is a secret, which only this object holds. */
export function newPath(): string {
  return `/review/${randomBytes(16).toString("hex")}`;
}

export function pathIn(configuration: unknown): string | undefined {
  const webhooks = itemsOf(fieldsOf(configuration).webhooks).map(fieldsOf);
  const { url, service } = fieldsOf(webhooks.find(({ name }) => name === WEBHOOK_NAME)?.clientConfig);
  return /\/review\/[0-9a-f]{32}$/.exec(textOf(url ?? fieldsOf(service).path) ?? "")?.[0];
}

export function hostOf({ url, service }: WebhookSettings, namespace: string): string {
  return url ? new URL(url).hostname.replace(/^\[|\]$/g, "") : `${service}.${namespace}.svc`;
}

export interface Registration {
  readonly name: string;
  /** Our own. */
  readonly namespace: string;
  readonly path: string;
  readonly ca: string;
}

export function configurationOf(settings: Settings, webhook: WebhookSettings, given: Registration): object {
  const { name, namespace, path, ca } = given;
  const { watchNamespaces } = settings.kubernetes;
  const watched = { key: "kubernetes.io/metadata.name", operator: "In", values: watchNamespaces };
  const address = webhook.url
    ? { url: new URL(path, webhook.url).href }
    : { service: { namespace, name: webhook.service, port: 443, path } };
  const entry = {
    name: WEBHOOK_NAME,
    clientConfig: { ...address, ...(ca && { caBundle: Buffer.from(ca).toString("base64") }) },
    rules: reviewedKinds(settings).map(({ type }) => ({
      apiGroups: [type.group],
      apiVersions: ["*"],
      resources: [type.plural],
      operations: ["CREATE", "UPDATE", "DELETE"],
    })),
    ...(watchNamespaces.length > 0 && { namespaceSelector: { matchExpressions: [watched] } }),
    // With Fail, the API server would also quote the secret path to the user.
    failurePolicy: "Ignore",
    timeoutSeconds: TIMEOUT_SECONDS,
    sideEffects: "None",
    admissionReviewVersions: ["v1"],
  };
  const { group, version, kind } = CONFIGURATION;
  return { apiVersion: `${group}/${version}`, kind, metadata: { name }, webhooks: [entry] };
}

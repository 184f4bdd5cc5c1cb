import { fieldsOf, textOf } from "./lenient.ts";

export interface Secret {
  readonly type: string;
  /** Decoded, and only the entries that TLS uses and those that may be a key set. */
  readonly data: Readonly<Record<string, string>>;
  /** It stands in for one that `check` or `explain` cannot see, and is fit for any use. No reader sets this. */
  readonly isAssumed?: true;
}

const KEPT_ENTRIES = ["tls.crt", "tls.key", "ca.crt", "cacert.pem", "crl.pem"];

export function readSecret(raw: unknown): Secret {
  const secret = fieldsOf(raw);
  const data: Record<string, string> = {};
  for (const [name, encoded] of Object.entries(fieldsOf(secret.data))) {
    const content = Buffer.from(textOf(encoded) ?? "", "base64").toString();
    if (KEPT_ENTRIES.includes(name) || content.includes('"keys"')) data[name] = content;
  }
  return { type: textOf(secret.type) ?? "Opaque", data };
}

/** A ConfigMap that holds authorities is kept among the Secrets, with this as its type. */
export const CONFIG_MAP = "ConfigMap";

/** `key` is its `namespace/name`. */
export function configMapKey(key: string): string {
  return `${CONFIG_MAP}:${key}`;
}

export function readConfigMap(raw: unknown): Secret {
  const bundle = textOf(fieldsOf(fieldsOf(raw).data)["ca.crt"]);
  return { type: CONFIG_MAP, data: bundle ? { "ca.crt": bundle } : {} };
}

import { fieldsOf, textOf } from "./lenient.ts";

export interface Secret {
  readonly type: string;
  /** The decoded entries. Of a type other than Opaque, only those that TLS uses or that may be a JWKS. */
  readonly data: Readonly<Record<string, string>>;
  /** Random, and hidden from those who may not read the Secret. Only an Opaque one keeps it. */
  readonly uid?: string;
  /** Marks a placeholder for a Secret that `check` or `explain` cannot see. A placeholder is valid for any use. */
  readonly isAssumed?: true;
}

const TLS_ENTRIES = ["tls.crt", "tls.key", "ca.crt", "cacert.pem", "crl.pem", "ca.crl"];

export function readSecret(raw: unknown): Secret {
  const secret = fieldsOf(raw);
  const type = textOf(secret.type) ?? "Opaque";
  const entries = Object.entries(fieldsOf(secret.data))
    .map(([name, encoded]) => [name, Buffer.from(textOf(encoded) ?? "", "base64").toString()] as const)
    .filter(
      ([name, content]) => type === "Opaque" || TLS_ENTRIES.includes(name) || content.includes('"keys"'),
    );
  const uid = type === "Opaque" && textOf(fieldsOf(secret.metadata).uid);
  return { type, data: Object.fromEntries(entries), ...(uid && { uid }) };
}

/** A ConfigMap that something names is kept among the Secrets, with this as its type. */
export const CONFIG_MAP = "ConfigMap";

/** The key of a ConfigMap among the Secrets. `key` is the ConfigMap's `namespace/name`. */
export function configMapKey(key: string): string {
  return `${CONFIG_MAP}:${key}`;
}

export function readConfigMap(raw: unknown): Secret {
  const entries = Object.entries(fieldsOf(fieldsOf(raw).data)).map(([name, text]) => [
    name,
    textOf(text) ?? "",
  ]);
  return { type: CONFIG_MAP, data: Object.fromEntries(entries) };
}

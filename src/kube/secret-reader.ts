import { readConfigMap, readSecret, type Secret } from "../api/index.ts";
import { hasStatus, type KubeClient, pathOf } from "./client.ts";
import { locate, SECRET_KEY } from "./secrets.ts";

/** Reads a Secret or ConfigMap once, by its key in the `SecretStore`. Resolves to undefined if it does not exist. */
export type SecretReader = (key: string) => Promise<Secret | undefined>;

/** A read rejects after `timeout` milliseconds. */
export function secretReader(client: KubeClient, timeout: number): SecretReader {
  return async (storedKey) => {
    const { type, key, namespace, name, isConfigMap } = locate(storedKey);
    if (!SECRET_KEY.test(key)) return undefined;
    try {
      const raw = await client.call({
        path: pathOf(type, namespace, name),
        signal: AbortSignal.timeout(timeout),
      });
      return isConfigMap ? readConfigMap(raw) : readSecret(raw);
    } catch (cause) {
      if (hasStatus(cause, 404)) return undefined;
      throw cause;
    }
  };
}

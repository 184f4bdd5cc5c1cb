import { configMapKey } from "../../../../api/index.ts";
import { type Header, quote } from "../../../../model/index.ts";
import { asResponseEdits, checkName, checkValue, isHost } from "../../../policy/header-checks.ts";
import { readConfigMapEntries } from "../../../refs/config-maps.ts";
import { secretKey } from "../../../refs/secrets.ts";
import { ACCESS_CONTROL, exact, type Family } from "../family.ts";
import { type AnnotationReader, UNENFORCEABLE } from "../reader.ts";

const NAME = "custom-headers";

function keyIn(annotations: AnnotationReader, namespace: string): string | undefined {
  const reference = annotations.matching(
    NAME,
    /^(?:[-a-z0-9]{1,63}\/)?[a-z0-9][-.a-z0-9]{0,252}$/,
    "a ConfigMap's namespace/name",
  );
  return reference && secretKey(reference, namespace);
}

export const customHeaders: Family = {
  rows: {
    [NAME]: exact(
      "Sets the response headers in a ConfigMap. If it is missing, or has one that `global-allowed-response-headers` does not list, the paths answer 503.",
      ACCESS_CONTROL,
    ),
  },
  references(annotations, namespace) {
    const key = keyIn(annotations, namespace);
    return [key && configMapKey(key)];
  },
  parse(annotations, context) {
    const { namespace, config } = context;
    const key = keyIn(annotations, namespace);
    if (!key) return undefined;
    const found = readConfigMapEntries(key, context);
    const entries = "entries" in found ? [...found.entries] : undefined;
    const isAllowed = (name: string): boolean =>
      !isHost(name) && config.allowedResponseHeaders.includes(name.toLowerCase());
    // One message for both, which tells nothing of another namespace's ConfigMap. One that passes holds only headers.
    if (!entries?.every(([name]) => isAllowed(name)))
      return annotations.reject(
        NAME,
        `ConfigMap ${quote(key)} is missing, or has a key that global-allowed-response-headers does not list`,
      );
    const [findings, seen] = [annotations.at(NAME), new Set<string>()];
    const set = entries.map(([name, text]): Header => {
      checkName(name, seen, UNENFORCEABLE, findings);
      checkValue(text.trim(), UNENFORCEABLE, findings);
      return { name: name.toLowerCase(), value: [{ text: text.trim() }] };
    });
    return { policy: { headers: { response: asResponseEdits({ set, remove: [] }, findings) } } };
  },
};

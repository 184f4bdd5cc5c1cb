/* The kinds of name that many fields take. */
import { DNS_LABEL, DNS_NAME } from "../../api/fields.ts";
import { anyText, integer, list, map, object, type Schema, text, unchecked } from "./schema.ts";

const LABEL_PART = "([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]";

export const dnsLabel = text(1, 63, `^${DNS_LABEL}$`, "lower-case letters, digits and hyphens");
export const dnsName = text(1, 253, `^${DNS_NAME}$`, "lower-case letters, digits, hyphens and dots");
export const hostName = text(
  1,
  253,
  `^(\\*\\.)?${DNS_NAME}$`,
  "a host name in lower case, perhaps starting with *.",
);
export const labelKey = text(
  1,
  317,
  `^(${DNS_NAME}/)?${LABEL_PART}$`,
  "a name of at most 63 characters, perhaps after a domain and a slash",
);
export const labelValue = text(0, 63, `^(${LABEL_PART})?$`, "letters and digits, with - _ or . between them");
export const port = integer(1, 65_535);

export const labelSelector = object({
  matchLabels: map(anyText),
  matchExpressions: list(object({ "key!": anyText, "operator!": anyText, values: list(anyText) })),
});

const MOST_ANNOTATION_BYTES = 256 * 1024;

export function metadata(name: Schema): Schema {
  const annotations: Schema = map(anyText, {
    keys: { ...labelKey, pattern: `(?i)${labelKey.pattern}` },
    rules: [
      (all) =>
        Buffer.byteLength(Object.entries(all).flat().join("")) > MOST_ANNOTATION_BYTES &&
        "hold more than 256 KiB",
    ],
  });
  return object({
    "name!": name,
    namespace: dnsLabel,
    labels: map(labelValue, { keys: labelKey }),
    annotations,
    ...unchecked("generateName uid resourceVersion generation creationTimestamp selfLink finalizers"),
    ...unchecked("deletionTimestamp deletionGracePeriodSeconds ownerReferences managedFields"),
  });
}

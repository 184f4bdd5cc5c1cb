/* The schemas of names and of metadata, and what the CRDs' patterns ask for in words. */
import { DNS_LABEL, DNS_NAME, duration, timeout } from "../../api/fields.ts";
import { anyText, integer, map, object, orEmpty, type Schema, text, unchecked } from "./schema.ts";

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

const PATTERNS = new Map([
  ...[dnsLabel, dnsName, orEmpty(dnsName), hostName].map(
    ({ pattern, expected }) => [pattern, expected] as const,
  ),
  [duration.meta()?.pattern, "a duration, such as 1m30s"],
  [timeout.meta()?.pattern, "a duration, such as 1m30s, or infinity"],
]);

/** Gateway API's other patterns, each known by a part of it. The first that fits is used. */
const GATEWAY_PATTERNS = Object.entries({
  "(h|m|s|ms)": "a duration, such as 1m30s",
  "^[a-zA-Z]([-": "a kind, such as Service",
  "^[a-zA-Z0-9]([-": "a protocol, such as HTTP",
  "^(([A-Za-z0-9][-": labelValue.expected,
  "^(([^:/?#]+):)": "a URI",
  "^(System|": "System",
  "^Hostname|": "IPAddress, Hostname, or a domain and a path",
  ")*\\/[": "a domain and a path, such as example.com/controller",
  "^(?:[-A-Za-z0-9/": "a path",
  "\\x60|~]+$": "a header name",
  "^[!-~]+(": "printable ASCII, with single spaces between words",
  "(^(http(s)?):": "an origin, such as https://example.com, or *",
});

export function describePattern(pattern: string): string {
  const words = PATTERNS.get(pattern) ?? GATEWAY_PATTERNS.find(([part]) => pattern.includes(part))?.[1];
  return words ?? `text that matches ${pattern}`;
}

const MAX_ANNOTATION_BYTES = 256 * 1024;

export function metadata(name: Schema): Schema {
  const annotations: Schema = map(anyText, {
    keys: { ...labelKey, pattern: `(?i)${labelKey.pattern}` },
    rules: [
      (all) =>
        Buffer.byteLength(Object.entries(all).flat().join("")) > MAX_ANNOTATION_BYTES &&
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

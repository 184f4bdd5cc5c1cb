import type { IpFilter } from "../../../../model/index.ts";
import { allOf } from "../../../policy/ip-filter.ts";
import { hasEveryAddress, readRanges } from "../../source-ranges.ts";
import { ACCESS_CONTROL, exact, type Family } from "../family.ts";
import type { AnnotationReader } from "../reader.ts";

export const sourceRanges: Family = {
  rows: {
    "allowlist-source-range": exact(
      "Clients outside these addresses and ranges get 403. It replaces the ConfigMap's list.",
      { ...ACCESS_CONTROL, alias: "whitelist-source-range" },
    ),
    "denylist-source-range": exact(
      "Clients in these get 403, even if they are allowed. It replaces the ConfigMap's list.",
      ACCESS_CONTROL,
    ),
  },
  parse(annotations) {
    const lists = readSourceRanges(annotations);
    const ipFilter = allOf(
      lists.filter(({ action, ranges }) => action === "DENY" || !hasEveryAddress(ranges)),
    );
    return ipFilter && { policy: { ipFilter } };
  },
};

export function readSourceRanges(annotations: AnnotationReader): IpFilter[] {
  const listAt = (action: IpFilter["action"], name: string): IpFilter[] => {
    const text = annotations.text(name);
    return text ? [{ action, ranges: readRanges(text, annotations.at(name)) }] : [];
  };
  return [...listAt("ALLOW", "allowlist-source-range"), ...listAt("DENY", "denylist-source-range")];
}

import { type AttachedPolicy, readShownAncestors } from "../gateway/policy.ts";
import { parseSpec, type Unreadable } from "../httpproxy/read.ts";
import { fieldsOf, itemsOf } from "../lenient.ts";
import { readMeta } from "../meta.ts";
import { attachmentFields } from "./attachment.ts";
import { type RoutePolicySpec, routePolicySpec } from "./spec.ts";

export interface RoutePolicy extends AttachedPolicy<RoutePolicySpec> {
  /** The spec lacks each top-level field that one of these is in. */
  readonly unreadable: readonly Unreadable[];
  /** Some of its Secrets and ConfigMaps have not been read yet. */
  readonly isLoading?: true;
}

/** Never throws: a policy that vanished because of one bad field would leave its targets open. */
export function readRoutePolicy(raw: unknown): RoutePolicy {
  const written = fieldsOf(fieldsOf(raw).spec);
  const { spec, unreadable } = parseSpec(routePolicySpec, written);
  const unknown = Object.keys(written)
    .filter((field) => !Object.hasOwn(routePolicySpec.shape, field))
    .map((field) => ({ at: ["spec", field], message: "is unknown" }));
  return {
    metadata: readMeta(raw),
    spec: spec ?? readablePartOf(written, unreadable),
    unreadable: [...unreadable, ...unknown],
    shownAncestors: readShownAncestors(raw),
  };
}

function readablePartOf(written: object, unreadable: readonly Unreadable[]): RoutePolicySpec {
  const lost = new Set(unreadable.map(({ at }) => at[1]));
  const readable = Object.fromEntries(Object.entries(written).filter(([field]) => !lost.has(field)));
  const spec = parseSpec(routePolicySpec, readable).spec ?? {};
  if (!lost.has("targetRefs")) return spec;
  // A target whose section cannot be read is covered whole. One with no kind or name names nothing, and keeps its index.
  const targetRefs = itemsOf(fieldsOf(written).targetRefs).map((item) => {
    const { kind, name } = fieldsOf(item);
    const { data } = attachmentFields.targetRefs.safeParse([item]);
    return data?.[0] ?? { kind: String(kind ?? ""), name: String(name ?? "") };
  });
  return { ...spec, targetRefs };
}

import type { ObjectMeta } from "../../api/index.ts";
import { DEFAULT_CLASSES } from "../../config/settings.ts";

/** An object's ingress class, or the empty string if it names none. */
export function classOf({ annotations }: ObjectMeta, className: string | undefined): string {
  return (
    annotations["projectcontour.io/ingress.class"] ||
    annotations["kubernetes.io/ingress.class"] ||
    className ||
    ""
  );
}

/** Whether an object is ours to serve. Any other counts as absent, and its status is left alone. */
export function isOurClass(
  configured: readonly string[],
  metadata: ObjectMeta,
  className: string | undefined,
): boolean {
  return (configured.length > 0 ? configured : DEFAULT_CLASSES).includes(classOf(metadata, className));
}

import type { ObjectMeta } from "../api/index.ts";
import { DEFAULT_CLASSES } from "../config/settings.ts";

/** Whether an object is ours to serve. Any other is as good as absent, and its status is left alone. */
export function isOurClass(
  configured: readonly string[],
  { annotations }: ObjectMeta,
  className: string | undefined,
): boolean {
  const wanted =
    annotations["projectcontour.io/ingress.class"] ||
    annotations["kubernetes.io/ingress.class"] ||
    className ||
    "";
  return (configured.length > 0 ? configured : DEFAULT_CLASSES).includes(wanted);
}

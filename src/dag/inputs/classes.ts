import type { Ingress, ObjectMeta } from "../../api/index.ts";
import { DEFAULT_CLASSES, type Settings } from "../../config/settings.ts";
import type { ClusterContext } from "../context.ts";
import { INSTALLATION, type LeftToOthers } from "./index.ts";

/** In the `controller` of our IngressClasses. */
export const INGRESS_CONTROLLER = "bulkhead.dev/ingress-controller";

/** An object's ingress class, or the empty string if it names none. */
export function classOf({ annotations }: ObjectMeta, className: string | undefined): string {
  return (
    annotations["projectcontour.io/ingress.class"] ||
    annotations["kubernetes.io/ingress.class"] ||
    className ||
    ""
  );
}

/** ingress-nginx reads `ingressClassName` before the annotation. */
export function isForIngressNginx({ metadata, className }: Ingress, { routing }: Settings): boolean {
  return routing.ingressNginx.classes.includes(className || classOf(metadata, undefined));
}

/** Whether an object is ours to serve. Any other counts as absent, and its status is left alone. */
export function isOurClass(
  { read, inputs, settings }: Pick<ClusterContext, "read" | "inputs" | "settings">,
  kind: "Ingress" | "HTTPProxy" | "ExtensionService",
  name: string,
): boolean {
  return takesClass(settings, kind, name, () => read(inputs.leftToOthers, INSTALLATION));
}

export function takesClass(
  { routing }: Settings,
  kind: "Ingress" | "HTTPProxy" | "ExtensionService",
  name: string,
  leftToOthers: () => LeftToOthers | undefined,
): boolean {
  const { ingressClasses, namedClasses, unclassedIngresses } = routing;
  if (!(ingressClasses.length > 0 ? ingressClasses : DEFAULT_CLASSES).includes(name)) return false;
  if (namedClasses.includes(name)) return true;
  const isUnclassedIngress = kind === "Ingress" && name === "";
  if (unclassedIngresses !== "auto") return !(isUnclassedIngress && unclassedIngresses === "ignore");
  const left = leftToOthers() ?? "Nothing";
  return left === "Nothing" || (left === "UnclassedIngresses" && !isUnclassedIngress);
}

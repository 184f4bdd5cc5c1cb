/* One installation of Bulkhead, and which objects it takes. */
import { type Fields, fieldsOf, itemsOf, readIngress, readMeta, textOf } from "../../api/index.ts";
import { DEFAULT_CLASSES, type Settings } from "../../config/index.ts";
import type { Published } from "../../config/published.ts";
import { classOf, INGRESS_CONTROLLER, isForIngressNginx, type LeftToOthers } from "../../dag/index.ts";
import { takesClass } from "../../dag/inputs/classes.ts";
import type { FieldPath } from "../../model/index.ts";

export interface Installation {
  /** `namespace/name`: where it runs, and its `--leader-election-resource-name`. */
  readonly name: string;
  readonly published: Published;
  /** What it published, overridden by the user's own flags. */
  readonly settings: Settings;
  readonly leftToOthers: LeftToOthers | undefined;
}

export type Selector = Pick<Installation, "settings" | "leftToOthers">;

export function namespaceOf(installation: string): string {
  return installation.split("/")[0] ?? "";
}

export function watches({ settings }: Pick<Selector, "settings">, namespace: string): boolean {
  const { watchNamespaces } = settings.kubernetes;
  return namespace === "" || watchNamespaces.length === 0 || watchNamespaces.includes(namespace);
}

/** The class of an HTTPProxy, an Ingress or an ExtensionService. */
export function classIn(raw: Fields): string {
  return classOf(readMeta(raw), textOf(fieldsOf(raw.spec).ingressClassName));
}

/** Where that class is written. */
export function classField(raw: Fields): FieldPath {
  const { annotations } = readMeta(raw);
  const annotation = ["projectcontour.io/ingress.class", "kubernetes.io/ingress.class"].find(
    (name) => annotations[name],
  );
  return annotation ? ["metadata", "annotations", annotation] : ["spec", "ingressClassName"];
}

/** The classes that these installations take by name. */
export function classesOf(selectors: readonly Pick<Selector, "settings">[]): string[] {
  const classes = selectors.flatMap(({ settings: { routing } }) => [
    ...(routing.ingressClasses.length > 0 ? routing.ingressClasses : DEFAULT_CLASSES),
    ...routing.ingressNginx.classes,
  ]);
  return [...new Set(classes)].filter((name) => name !== "");
}

/** `classController` is the `spec.controller` of the IngressClass that the object names, if that is known. */
export function takesByClass(
  { settings, leftToOthers }: Selector,
  raw: Fields,
  classController: string | undefined,
): boolean {
  const kind = raw.kind === "Ingress" ? "Ingress" : "HTTPProxy";
  if (takesClass(settings, kind, classIn(raw), () => leftToOthers)) return true;
  if (kind !== "Ingress") return false;
  const takesAnyOfOurs = settings.routing.ingressClasses.length === 0;
  return (
    isForIngressNginx(readIngress(raw), settings) ||
    (takesAnyOfOurs && classController === INGRESS_CONTROLLER)
  );
}

/** The installations that have written to an object's status. The API server records each as a field manager. */
export function writersOf(raw: Fields): string[] {
  return itemsOf(fieldsOf(raw.metadata).managedFields).flatMap(
    (entry) => /^bulkhead\/([^/]+\/[^/]+)$/.exec(textOf(fieldsOf(entry).manager) ?? "")?.[1] ?? [],
  );
}

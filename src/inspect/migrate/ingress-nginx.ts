/* Which Ingresses were written for ingress-nginx, and which of their annotations matter. */
import type { Ingress } from "../../api/index.ts";
import type { Settings } from "../../config/index.ts";
import { NGINX_PREFIX, type Row } from "../../dag/ingress/nginx/family.ts";
import { rowOf } from "../../dag/ingress/nginx/table.ts";
import { classOf } from "../../dag/inputs/classes.ts";
import type { FieldPath } from "../../model/index.ts";

/** The configuration decides, if it names any class. Otherwise the class's name does, or with no class the annotations. */
export function wasForIngressNginx({ metadata, className }: Ingress, { routing }: Settings): boolean {
  const name = className || classOf(metadata, undefined);
  if (routing.ingressNginx.classes.length > 0) return routing.ingressNginx.classes.includes(name);
  return name
    ? name.includes("nginx")
    : Object.keys(metadata.annotations).some((key) => key.startsWith(NGINX_PREFIX));
}

/** The row of the annotation at this field, if it is one of ingress-nginx's. */
export function rowAt([, field, key]: FieldPath): Row | undefined {
  return field === "annotations" ? rowOf(String(key))?.[1] : undefined;
}

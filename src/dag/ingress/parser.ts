import type { Annotations } from "../../api/index.ts";
import type { Policy } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";

export const CONTOUR = "projectcontour.io/";
export const IGNORED = "IngressError/IgnoredAnnotation";

/** Each name under ingress-nginx's prefix, and under the one that it used before. */
export function nginx(...names: string[]): string[] {
  return names.flatMap((name) => [`nginx.ingress.kubernetes.io/${name}`, `ingress.kubernetes.io/${name}`]);
}

export type AnnotationContext = Pick<Context, "limits" | "settings">;

/** What an Ingress's annotations say for all of its paths. */
export interface IngressOptions {
  /** The innermost policy layer of each route. */
  readonly policy: Policy;
  readonly websocketPaths: readonly string[];
  readonly plainHttp: "serve" | "redirect" | "refuse";
}

/** Runs even if the annotation is absent, since a limit may bind the default. `findings` is at `metadata.annotations`. */
export type Parser = (
  annotations: Annotations,
  context: AnnotationContext,
  findings: Findings,
) => Partial<IngressOptions>;

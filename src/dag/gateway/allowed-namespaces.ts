/* The namespaces that `allowedRoutes` and `allowedListeners` allow. */
import { type NamespaceChoice, selects } from "../../api/index.ts";
import type { Findings } from "../findings.ts";
import type { GatewayContext } from "./context.ts";

/** Whether an object in `ownNamespace` allows attachments from `namespace`. */
export function isNamespaceAllowed(
  { from, selector }: NamespaceChoice,
  ownNamespace: string,
  namespace: string,
  { read, inputs }: Pick<GatewayContext, "read" | "inputs">,
): boolean {
  if (from !== "Selector") return from === "All" || (from === "Same" && namespace === ownNamespace);
  const labels = read(inputs.namespaces, namespace);
  return selector !== undefined && labels !== undefined && selects(selector, labels);
}

/** Warns of a selector that can never match. */
export function checkNamespaceSelector(
  { from, selector }: NamespaceChoice,
  { read, inputs }: GatewayContext,
  findings: Findings,
): void {
  if (from !== "Selector") return;
  if (!selector)
    findings
      .at("selector")
      .warn("SpecError/IgnoredField", "is missing or has an unknown operator, so it selects nothing");
  else if (read(inputs.unreadableKinds, "Namespace"))
    findings
      .at("selector")
      .warn("SpecError/IgnoredField", "selects nothing, because Bulkhead may not list Namespaces");
}

/* Envoy edits some headers of a response after the route has. */
import type { Settings } from "../../config/index.ts";
import type { Findings } from "../findings.ts";

interface Edits {
  readonly set?: readonly { readonly name: string }[] | undefined;
  readonly add?: readonly { readonly name: string }[] | undefined;
  readonly remove?: readonly string[] | undefined;
}

const HOP_BY_HOP = ["connection", "proxy-connection", "upgrade"];

/** Warns of each edit of a response that no client would see. */
export function warnOfOverriddenHeaders(
  edits: Edits | undefined,
  { envoy }: Settings,
  findings: Findings,
): void {
  const warn = (list: string, index: number, message: string | undefined): void => {
    if (message) findings.at(list, index).warn("RouteError/IgnoredField", message);
  };
  for (const list of ["set", "add"] as const) {
    for (const [index, { name }] of (edits?.[list] ?? []).entries())
      warn(list, index, whyNotSet(name.toLowerCase(), envoy.serverHeader));
  }
  for (const [index, name] of (edits?.remove ?? []).entries())
    warn("remove", index, whyNotRemoved(name.toLowerCase(), envoy.serverHeader));
}

type ServerHeader = Settings["envoy"]["serverHeader"];

function whyNotSet(name: string, serverHeader: ServerHeader): string | undefined {
  if (name === "server" && serverHeader === "overwrite")
    return "Envoy overwrites Server, unless the administrator changes serverHeaderTransformation";
  return HOP_BY_HOP.includes(name) ? `Envoy decides ${name} itself, for each connection` : undefined;
}

function whyNotRemoved(name: string, serverHeader: ServerHeader): string | undefined {
  if (name === "server" && serverHeader !== "pass_through")
    return "Envoy adds its own Server, unless the administrator sets serverHeaderTransformation to pass_through";
  return name === "date" ? "Envoy adds its own Date" : undefined;
}

/* The HostGrants on the page. Their errors are with those outside any host. */
import type { HostGrant } from "../../api/index.ts";
import { compareText, covers } from "../../model/index.ts";
import { shorten } from "../../status/budget.ts";
import type { View } from "../view.ts";
import { type Html, html } from "./html.ts";
import type { Filter } from "./selection.ts";

/** A search for a host also finds the wildcards that cover it. */
export function listGrants({ inputs }: View, { search, onlyBroken }: Filter): HostGrant[] {
  const isFound = ({ metadata, spec: { hostnames, namespaces } }: HostGrant): boolean =>
    [metadata.name, ...namespaces, ...hostnames].some((text) => text.toLowerCase().includes(search)) ||
    hostnames.some((hostname) => covers(hostname.toLowerCase().replace(/\.$/, ""), search));
  return [...inputs.hostGrants.entries()]
    .map(([, grant]) => grant)
    .filter((grant) => !onlyBroken && isFound(grant))
    .sort((a, b) => compareText(a.metadata.name, b.metadata.name));
}

export function grantsBox(grants: readonly HostGrant[]): Html | undefined {
  const items = grants.map(({ metadata, spec: { hostnames, namespaces, namespaceSelector } }) => {
    const grantees = [...namespaces, ...(namespaceSelector ? [JSON.stringify(namespaceSelector)] : [])];
    return html`<li><b>${metadata.name}</b> <code>${shorten(hostnames.join(", "))}</code> → ${shorten(grantees.join(", ") || "nobody")}</li>`;
  });
  return items.length > 0
    ? html`<details class="host" open><summary><h2>HostGrants</h2></summary><ul>${items}</ul></details>`
    : undefined;
}

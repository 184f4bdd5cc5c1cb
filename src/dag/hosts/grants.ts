/* HostGrants, each as far as it can be checked alone. */
import { type HostGrant, type LabelSelector, selects } from "../../api/index.ts";
import type { Graph, Reader, Table } from "../../incremental/index.ts";
import { ANY_HOST, type HostGrantReport, quote, refOf } from "../../model/index.ts";
import { Findings } from "../findings.ts";
import type { Inputs } from "../inputs/index.ts";
import { isHostName } from "../text.ts";

/** The namespaces to which one HostGrant gives its hostnames. */
export interface Grantees {
  readonly grant: string;
  readonly namespaces: readonly string[];
  readonly selector: LabelSelector | undefined;
}

export interface HostGrants {
  /** By a hostname in lower case, without a trailing dot. */
  readonly byHostname: Table<readonly Grantees[]>;
  readonly reports: Table<HostGrantReport>;
}

const EVERY_NAMESPACE = "*";

export function defineHostGrants(graph: Graph, inputs: Inputs): HostGrants {
  const copy = graph.map(inputs.lastHostGrants, (read, grants) =>
    read(inputs.unreadableKinds, "HostGrant") ? grants : undefined,
  );
  const stored = graph.distinct(copy, (grants) => grants.map((grant) => [grant.metadata.name, grant]));
  const compiled = graph.map(graph.merge(inputs.hostGrants, stored), (read, grant) =>
    compileGrant(grant, () => read(inputs.unreadableKinds, "Namespace") ?? false),
  );
  return {
    byHostname: graph.group(compiled, ({ hostnames, grantees }) => hostnames.map((name) => [name, grantees])),
    reports: graph.map(compiled, (_read, { report }) => report),
  };
}

export function isGrantee(grantees: Grantees, namespace: string, read: Reader, inputs: Inputs): boolean {
  const { namespaces, selector } = grantees;
  if (namespaces.includes(namespace) || namespaces.includes(EVERY_NAMESPACE)) return true;
  // A namespace that we have not seen yet must not pass a test such as NotIn for lack of labels.
  const labels = selector && read(inputs.namespaces, namespace);
  return Boolean(selector && labels && selects(selector, labels));
}

/** Whatever is invalid in it gives no namespace anything, and the hostnames stay closed to the others. */
function compileGrant(
  { metadata, spec }: HostGrant,
  areNamespacesUnreadable: () => boolean,
): { hostnames: string[]; grantees: Grantees; report: HostGrantReport } {
  const findings = new Findings(["spec"]);
  const hostnames = spec.hostnames.flatMap((written, index) => {
    const name = written.toLowerCase().replace(/\.$/, "");
    if (written === ANY_HOST || isHostName(name)) return name;
    findings
      .at("hostnames", index)
      .error("HostGrantError/HostnameNotValid", `${quote(written)} is not a host name`);
    return [];
  });
  for (const [index, name] of spec.namespaces.entries()) {
    if (name === EVERY_NAMESPACE || /^[a-z0-9][-a-z0-9]*$/.test(name)) continue;
    findings
      .at("namespaces", index)
      .error("HostGrantError/NamespaceNotValid", `${quote(name)} is not a namespace's name`);
  }
  if (spec.namespaces.length === 0 && spec.namespaceSelector === undefined)
    findings.warn(
      "HostGrantError/NoNamespaces",
      "has neither namespaces nor namespaceSelector, so it gives its hostnames to nobody",
    );
  const selector =
    spec.namespaceSelector === undefined
      ? undefined
      : checkedSelector(spec.namespaceSelector, areNamespacesUnreadable(), findings.at("namespaceSelector"));
  return {
    hostnames,
    grantees: { grant: metadata.name, namespaces: spec.namespaces, selector },
    report: { object: refOf("HostGrant", metadata), problems: findings.problems },
  };
}

function checkedSelector(
  selector: LabelSelector | null,
  areNamespacesUnreadable: boolean,
  findings: Findings,
): LabelSelector | undefined {
  const refuse = (at: Findings, fault: string): undefined =>
    at.error("HostGrantError/SelectorNotValid", `${fault}, so the selector selects no namespace`);
  if (!selector) return refuse(findings, "cannot be read");
  if (areNamespacesUnreadable) return refuse(findings, "Bulkhead may not list Namespaces");
  const known = findings.problems.length;
  for (const [index, { operator, values = [] }] of (selector.matchExpressions ?? []).entries()) {
    const takesValues = operator === "In" || operator === "NotIn";
    if (takesValues !== values.length > 0)
      refuse(
        findings.at("matchExpressions", index, "values"),
        `must ${takesValues ? "not " : ""}be empty with ${operator}`,
      );
  }
  return findings.problems.length === known ? selector : undefined;
}

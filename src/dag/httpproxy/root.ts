import type { HTTPProxySpec, VirtualHostSpec } from "../../api/index.ts";
import { type FieldPath, type Problem, quote, type Termination } from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { isHostName } from "../text.ts";
import type { Context } from "./context.ts";
import { readTermination } from "./tls.ts";

/** What a root says about its whole host. */
export interface CompiledRoot {
  /** The host that it asks for, unless it may not ask. */
  readonly claim: string | undefined;
  readonly claimProblems: readonly Problem[];
  readonly https: CompiledHttps | undefined;
}

interface CompiledHttps {
  readonly at: FieldPath;
  readonly problems: readonly Problem[];
  readonly termination: Termination | undefined;
}

export const VIRTUAL_HOST: FieldPath = ["spec", "virtualhost"];
export const TLS_FIELD: FieldPath = [...VIRTUAL_HOST, "tls"];
export const FQDN_FIELD: FieldPath = [...VIRTUAL_HOST, "fqdn"];

export function compileRoot(spec: HTTPProxySpec, context: Context): CompiledRoot {
  const host = spec.virtualhost ?? {};
  return { ...readClaim(host, context), https: readHttps(spec, host, context) };
}

export function readClaim(
  { fqdn = "" }: VirtualHostSpec,
  { settings, namespace }: Pick<Context, "settings" | "namespace">,
): Pick<CompiledRoot, "claim" | "claimProblems"> {
  const findings = new Findings(VIRTUAL_HOST);
  const name = fqdn.toLowerCase();
  if (name.trim() === "") {
    findings
      .at("fqdn")
      .error("VirtualHostError/FQDNNotSpecified", "is missing; name the host, or a parent in from");
  } else if (!isHostName(name)) {
    findings.at("fqdn").error("VirtualHostError/FQDNNotValid", `${quote(fqdn)} is not a host name`);
  }
  const { rootNamespaces } = settings.routing;
  if (rootNamespaces.length > 0 && !rootNamespaces.includes(namespace)) {
    findings.error(
      "RootNamespaceError/RootProxyNotAllowedInNamespace",
      `namespace ${namespace} may not hold roots; have a root in a root namespace include this object`,
    );
  }
  return { claim: findings.hasError ? undefined : name, claimProblems: findings.problems };
}

function readHttps(spec: HTTPProxySpec, { tls }: VirtualHostSpec, context: Context): CompiledRoot["https"] {
  if (!tls) return undefined;
  const findings = new Findings(TLS_FIELD);
  const termination = readTermination(tls, context, findings);
  // A TCP proxy takes the host's TLS connections, so its routes must not answer in its place.
  return { at: TLS_FIELD, problems: findings.problems, termination: spec.tcpproxy ? undefined : termination };
}

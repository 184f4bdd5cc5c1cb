import type { HTTPProxySpec, VirtualHostSpec } from "../../api/index.ts";
import type { ChainPolicy } from "../../model/index.ts";
import { type FieldPath, isError, type Problem, quote, type Termination } from "../../model/index.ts";
import type { Context } from "../context.ts";
import { Findings } from "../findings.ts";
import type { PolicySpec } from "../policy/descriptor.ts";
import { ACCESS_CONTROL_FIELDS, isSet } from "../policy/index.ts";
import { secretKey } from "../refs/secrets.ts";
import { isHostName } from "../text.ts";
import type { RootPolicy } from "./host-policy.ts";
import { readRootPolicy } from "./host-policy.ts";
import type { LostPolicy } from "./misplaced-fields.ts";
import { mayUseFallback, readTermination } from "./tls.ts";

/** What a root says about its whole host. */
export interface CompiledRoot {
  /** The host that it asks for, unless it may not ask. */
  readonly claim: string | undefined;
  readonly claimProblems: readonly Problem[];
  /** Absent where TLS is passed through. */
  readonly https: CompiledHttps | undefined;
  /** Its TLS connections go to its TCP proxy. */
  readonly isStream?: boolean;
  readonly hasFallback?: boolean;
  readonly policy: RootPolicy;
  /** The namespaces whose ACME challenges are served: its own, and its Secret's. */
  readonly certifiers: readonly string[];
  /** Its host-wide fields that have a problem. */
  readonly faulty: readonly LostPolicy[];
}

interface CompiledHttps {
  readonly at: FieldPath;
  readonly problems: readonly Problem[];
  readonly termination: Termination | undefined;
  readonly chainPolicy?: ChainPolicy | undefined;
}

export const VIRTUAL_HOST: FieldPath = ["spec", "virtualhost"];
export const TLS_FIELD: FieldPath = [...VIRTUAL_HOST, "tls"];
export const FQDN_FIELD: FieldPath = [...VIRTUAL_HOST, "fqdn"];

/** `owner` is the object, in words. */
export function compileRoot(spec: HTTPProxySpec, owner: string, context: Context): CompiledRoot {
  const host = spec.virtualhost ?? {};
  const findings = new Findings(VIRTUAL_HOST);
  const fallback = new Findings([...TLS_FIELD, "enableFallbackCertificate"]);
  const policy = readRootPolicy(host, owner, context, findings);
  const isStream = Boolean(spec.tcpproxy && host.tls);
  if (isStream) warnOfHttpFields(host, findings);
  return {
    isStream,
    ...readClaim(host, context),
    https: readHttps(host, isStream, policy, context),
    hasFallback: host.tls?.enableFallbackCertificate && mayUseFallback(host, isStream, context, fallback),
    policy,
    certifiers: certifiersOf(host, context.namespace),
    faulty: byField([...findings.problems, ...fallback.problems]),
  };
}

function certifiersOf({ tls }: VirtualHostSpec, namespace: string): string[] {
  return [namespace, secretKey(tls?.secretName ?? "", namespace).replace(/\/.*/s, "")];
}

function warnOfHttpFields(host: PolicySpec, findings: Findings): void {
  for (const field of ACCESS_CONTROL_FIELDS.filter((name) => isSet(host[name]))) {
    findings
      .at(field)
      .warn(
        "SpecError/IgnoredField",
        "does not guard the connections of tcpproxy, which carry no requests that Envoy can see",
      );
  }
}

/** A node for each field of the virtualhost that has problems. Those that are only left out come last. */
function byField(problems: readonly Problem[]): LostPolicy[] {
  const depth = VIRTUAL_HOST.length;
  const nodes = [...new Set(problems.map(({ at }) => at[depth] ?? ""))].map((field): LostPolicy => {
    const own = problems.filter(({ at }) => at[depth] === field);
    const at = field === "tls" ? (own[0]?.at ?? TLS_FIELD) : [...VIRTUAL_HOST, field];
    const ifInvalid = ACCESS_CONTROL_FIELDS.some((name) => name === field) ? "held" : "dropped";
    return { at, verdict: own.some(isError) ? ifInvalid : "serving", problems: own };
  });
  return nodes.sort((a, b) => Number(a.verdict === "dropped") - Number(b.verdict === "dropped"));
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

function readHttps(
  { tls }: VirtualHostSpec,
  isStream: boolean,
  { chainPolicy }: RootPolicy,
  context: Context,
): CompiledRoot["https"] {
  if (!tls) return undefined;
  const findings = new Findings(TLS_FIELD);
  const termination = readTermination(tls, context, findings);
  if (tls.passthrough && !isStream)
    findings
      .at("passthrough")
      .warn("TLSError/IgnoredField", "has no tcpproxy to hand connections to, so they are closed");
  if (tls.passthrough && isStream && !findings.hasError) return undefined;
  return { at: TLS_FIELD, problems: findings.problems, termination, chainPolicy };
}

import type { HTTPProxySpec, VirtualHostSpec } from "../../api/index.ts";
import type { Http } from "../../model/index.ts";
import {
  type ChainPolicy,
  error,
  type FieldPath,
  isError,
  isWildcard,
  type Problem,
  quote,
  type Termination,
} from "../../model/index.ts";
import type { Context } from "../context.ts";
import { Findings } from "../findings.ts";
import { fallbackTablesOf } from "../hosts/fallback-certificate.ts";
import type { PolicySpec } from "../policy/descriptor.ts";
import { ACCESS_CONTROL_FIELDS, isSet } from "../policy/index.ts";
import { secretKey } from "../refs/secrets.ts";
import { isHostName } from "../text.ts";
import { type RootPolicy, readRootPolicy } from "./host-policy.ts";
import type { FieldNode } from "./misplaced-fields.ts";
import { clientControlsOf } from "./tcp-proxy.ts";
import { mayUseFallback, readTermination } from "./tls.ts";

/** What a root says about its whole host. */
export interface CompiledRoot {
  /** The host name that the root claims. Undefined if the name is invalid or the namespace may not have roots. */
  readonly claim: string | undefined;
  readonly claimProblems: readonly Problem[];
  /** Absent where TLS is passed through. */
  readonly https: CompiledHttps | undefined;
  /** Its TLS connections go to its TCP proxy. */
  readonly hasTcpProxy?: boolean;
  readonly fallbackTables?: Http | undefined;
  readonly policy: RootPolicy;
  /** The namespaces whose ACME challenges are served: its own, and its Secret's. */
  readonly acmeNamespaces: readonly string[];
  /** Its host-wide fields that have a problem. */
  readonly invalidFields: readonly FieldNode[];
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

/** `owner` names the root, for messages. */
export function compileRoot(spec: HTTPProxySpec, owner: string, context: Context): CompiledRoot {
  const host = spec.virtualhost ?? {};
  const findings = new Findings(VIRTUAL_HOST);
  const fallback = new Findings([...TLS_FIELD, "enableFallbackCertificate"]);
  const policy = readRootPolicy(host, owner, context, findings);
  const hasTcpProxy = Boolean(spec.tcpproxy && host.tls);
  if (hasTcpProxy) warnOfHttpFields(host, findings);
  return {
    hasTcpProxy,
    ...readClaim(host, context),
    https: readHttps(host, hasTcpProxy, policy, context),
    fallbackTables:
      host.tls?.enableFallbackCertificate && mayUseFallback(host, hasTcpProxy, context, fallback)
        ? fallbackTablesOf(context.settings)
        : undefined,
    policy,
    acmeNamespaces: acmeNamespacesOf(host, context.namespace),
    invalidFields: byField([...findings.problems, ...fallback.problems]),
  };
}

function acmeNamespacesOf({ tls }: VirtualHostSpec, namespace: string): string[] {
  return [namespace, secretKey(tls?.secretName ?? "", namespace).replace(/\/.*/s, "")];
}

function warnOfHttpFields(host: PolicySpec, findings: Findings): void {
  const message = "does not protect the connections of tcpproxy, which carry no requests that Envoy can see";
  const closing = clientControlsOf(host);
  for (const field of ACCESS_CONTROL_FIELDS.filter((name) => isSet(host[name]) && !closing.includes(name)))
    findings.at(field).warn("SpecError/IgnoredField", message);
}

/** A node for each field of the virtualhost that has problems. Dropped fields come last. */
function byField(problems: readonly Problem[]): FieldNode[] {
  const depth = VIRTUAL_HOST.length;
  const nodes = [...new Set(problems.map(({ at }) => at[depth] ?? ""))].map((field): FieldNode => {
    const own = problems.filter(({ at }) => at[depth] === field);
    const at = field === "tls" ? (own[0]?.at ?? TLS_FIELD) : [...VIRTUAL_HOST, field];
    const ifInvalid = ACCESS_CONTROL_FIELDS.some((name) => name === field) ? "held" : "dropped";
    return { at, verdict: own.some(isError) ? ifInvalid : "serving", problems: own };
  });
  return nodes.sort((a, b) => Number(a.verdict === "dropped") - Number(b.verdict === "dropped"));
}

export function readClaim(
  host: VirtualHostSpec,
  context: Context,
): Pick<CompiledRoot, "claim" | "claimProblems"> {
  const written = readWrittenClaim(host, context);
  const { read, ownership, namespace } = context;
  const refusal =
    written.claim &&
    (ownership.refusal(read, namespace, written.claim) ?? takesListener(written.claim, context));
  if (!refusal) return written;
  return { claim: undefined, claimProblems: [error("VirtualHostError/HostNotGranted", FQDN_FIELD, refusal)] };
}

/** A root takes its name from a listener of the bound Gateway, which would cut off every host under a wildcard listener. */
function takesListener(
  name: string,
  { read, inputs, ownership, settings, namespace }: Context,
): string | undefined {
  const { bound } = settings.gateway;
  if (!bound || !isWildcard(name) || bound.startsWith(`${namespace}/`)) return undefined;
  const hasListener = read(inputs.gateways, bound)?.spec.listeners.some(({ hostname }) => hostname === name);
  const lost =
    hasListener && ownership.ownedUnder(read, name).find((one) => ownership.refusal(read, namespace, one));
  return lost
    ? `${quote(name)} is a listener of Gateway ${bound}, which carries ${quote(lost)} for another namespace`
    : undefined;
}

/** Whoever owns the name. */
export function readWrittenClaim(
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
      `namespace ${namespace} may not have roots; have a root in a root namespace include this object`,
    );
  }
  return { claim: findings.hasError ? undefined : name, claimProblems: findings.problems };
}

function readHttps(
  { tls }: VirtualHostSpec,
  hasTcpProxy: boolean,
  { chainPolicy }: RootPolicy,
  context: Context,
): CompiledRoot["https"] {
  if (!tls) return undefined;
  const findings = new Findings(TLS_FIELD);
  const termination = readTermination(tls, context, findings);
  if (tls.passthrough && !hasTcpProxy)
    findings
      .at("passthrough")
      .warn("TLSError/IgnoredField", "has no tcpproxy to hand connections to, so they are closed");
  if (tls.passthrough && hasTcpProxy && !findings.hasError) return undefined;
  return { at: TLS_FIELD, problems: findings.problems, termination, chainPolicy };
}

import type { HTTPProxySpec, VirtualHostSpec } from "../../api/index.ts";
import { type Code, type FieldPath, type Problem, quote, type Termination } from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { isHostName } from "../text.ts";
import type { Context } from "./context.ts";
import { readTermination } from "./tls.ts";
import { refuseUnbuilt } from "./unbuilt.ts";

/** A host-wide node and what is wrong with it. */
export interface RootNode {
  readonly at: FieldPath;
  readonly problems: readonly Problem[];
}

/** What a root says about its whole host. */
export interface CompiledRoot {
  /** The host that it asks for, unless it may not ask. */
  readonly claim: string | undefined;
  readonly claimProblems: readonly Problem[];
  readonly https: (RootNode & { readonly termination: Termination | undefined }) | undefined;
  /** While there is one, every route of the host is held. */
  readonly brokenGuards: readonly RootNode[];
  /** The routes serve without these. */
  readonly brokenConveniences: readonly RootNode[];
}

const VIRTUAL_HOST: FieldPath = ["spec", "virtualhost"];
export const TLS_FIELD: FieldPath = [...VIRTUAL_HOST, "tls"];
export const FQDN_FIELD: FieldPath = [...VIRTUAL_HOST, "fqdn"];

const unbuiltGuards: readonly (readonly [keyof VirtualHostSpec, Code])[] = [
  ["authorization", "AuthError/NotImplemented"],
  ["jwtProviders", "JWTVerificationError/NotImplemented"],
  ["ipAllowPolicy", "IPFilterError/NotImplemented"],
  ["ipDenyPolicy", "IPFilterError/NotImplemented"],
  ["rateLimitPolicy", "VirtualHostError/NotImplemented"],
];

export function compileRoot(spec: HTTPProxySpec, host: VirtualHostSpec, context: Context): CompiledRoot {
  return {
    ...readClaim(host, context),
    https: readHttps(spec, host, context),
    brokenGuards: unbuiltGuards.flatMap(([field, code]) => unbuiltNode(host, VIRTUAL_HOST, field, code)),
    brokenConveniences: [
      ...unbuiltNode(host, VIRTUAL_HOST, "corsPolicy", "CORSError/NotImplemented"),
      ...unbuiltNode(host.tls ?? {}, TLS_FIELD, "enableFallbackCertificate", "TLSError/NotImplemented"),
    ],
  };
}

export function readClaim(
  { fqdn = "" }: VirtualHostSpec,
  { settings, namespace }: Pick<Context, "settings" | "namespace">,
): Pick<CompiledRoot, "claim" | "claimProblems"> {
  const findings = new Findings(VIRTUAL_HOST);
  const name = fqdn.toLowerCase();
  if (name.trim() === "") {
    findings.at("fqdn").error("VirtualHostError/FQDNNotSpecified", "is missing; a root must name its host");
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

export function unbuiltNode<Spec>(
  spec: Spec,
  at: FieldPath,
  field: keyof Spec & string,
  code: Code,
): RootNode[] {
  const findings = new Findings(at);
  refuseUnbuilt(spec, [field], code, findings);
  return findings.hasError ? [{ at: [...at, field], problems: findings.problems }] : [];
}

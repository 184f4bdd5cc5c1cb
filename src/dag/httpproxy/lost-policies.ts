/* The host-wide parts of one object that do not work: those not built yet, and those in the wrong object. */
import type { HTTPProxySpec, VirtualHostSpec } from "../../api/index.ts";
import { type Code, error, type FieldPath, type Guard, type Problem } from "../../model/index.ts";
import { FROM_FIELD, isChild } from "./attachment.ts";
import { clientGuard, HOST_GUARDS, isSet } from "./guards.ts";
import { TLS_FIELD, VIRTUAL_HOST } from "./root.ts";
import { NOT_IMPLEMENTED } from "./unbuilt.ts";

export interface LostPolicy {
  readonly at: FieldPath;
  readonly verdict: "held" | "dropped";
  readonly problems: readonly Problem[];
  /** If it is a guard: every route at and below the object is held. */
  readonly guard?: Guard;
}

const unbuiltCodes: Readonly<Record<(typeof HOST_GUARDS)[number], Code>> = {
  authorization: "AuthError/NotImplemented",
  jwtProviders: "JWTVerificationError/NotImplemented",
  ipAllowPolicy: "IPFilterError/NotImplemented",
  ipDenyPolicy: "IPFilterError/NotImplemented",
  rateLimitPolicy: "VirtualHostError/NotImplemented",
};

export function lostPoliciesOf(spec: HTTPProxySpec): LostPolicy[] {
  const host = spec.virtualhost ?? {};
  const tcpProxy = spec.tcpproxy
    ? [lost(["spec", "tcpproxy"], "held", "TCPProxyError/NotImplemented", NOT_IMPLEMENTED)]
    : [];
  return [...(isChild(spec) ? ofChild(host) : ofRoot(host)), ...tcpProxy];
}

function ofRoot(host: VirtualHostSpec): LostPolicy[] {
  const guards = HOST_GUARDS.filter((field) => isSet(host[field]));
  const conveniences: [unknown, FieldPath, Code, string][] = [
    [host.corsPolicy, [...VIRTUAL_HOST, "corsPolicy"], "CORSError/NotImplemented", NOT_IMPLEMENTED],
    [
      host.tls?.enableFallbackCertificate,
      [...TLS_FIELD, "enableFallbackCertificate"],
      "TLSError/NotImplemented",
      NOT_IMPLEMENTED,
    ],
    [
      host.from,
      FROM_FIELD,
      "AttachmentError/FieldNotAllowed",
      "is ignored beside fqdn; a root has no parent, so keep one of the two",
    ],
  ];
  return [
    ...guards.map((field) => lostGuard(host, field, unbuiltCodes[field], NOT_IMPLEMENTED)),
    ...conveniences.flatMap(([value, at, code, message]) =>
      isSet(value) ? lost(at, "dropped", code, message) : [],
    ),
  ];
}

/** A child cannot set these for the host, and must not serve as if its author had not asked for them. */
function ofChild(host: VirtualHostSpec): LostPolicy[] {
  const code = "AttachmentError/FieldNotAllowed";
  const message = "is the root's to set, and cannot stand beside from; remove it here";
  const guards = ["tls" as const, ...HOST_GUARDS].filter((field) => isSet(host[field]));
  const cors = host.corsPolicy ? [lost([...VIRTUAL_HOST, "corsPolicy"], "dropped", code, message)] : [];
  return [...guards.map((field) => lostGuard(host, field, code, message)), ...cors];
}

function lostGuard(
  host: VirtualHostSpec,
  field: keyof VirtualHostSpec,
  code: Code,
  message: string,
): LostPolicy {
  return { ...lost([...VIRTUAL_HOST, field], "held", code, message), guard: clientGuard(field, host[field]) };
}

function lost(at: FieldPath, verdict: LostPolicy["verdict"], code: Code, message: string): LostPolicy {
  return { at, verdict, problems: [error(code, at, message)] };
}

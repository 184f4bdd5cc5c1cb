/* The host-wide parts of one object that stand in the wrong object. */
import type { HTTPProxySpec, VirtualHostSpec } from "../../api/index.ts";
import {
  type Code,
  error,
  type FieldPath,
  type Problem,
  type Requirement,
  type Verdict,
} from "../../model/index.ts";
import type { PolicySpec } from "../policy/descriptor.ts";
import { ACCESS_CONTROL_FIELDS, isSet, POLICY_FIELDS } from "../policy/index.ts";
import { clientRequirement } from "../policy/layer.ts";
import { FROM_FIELD, isChild } from "./attachment.ts";
import { VIRTUAL_HOST } from "./root.ts";
import { TCP_FIELD } from "./tcp-proxy.ts";

export interface LostPolicy {
  readonly at: FieldPath;
  /** One that has only warnings is `serving`. */
  readonly verdict: Verdict;
  readonly problems: readonly Problem[];
  /** If it is a guard: every route at and below the object is held. */
  readonly guard?: Requirement;
}

const MISPLACED = "AttachmentError/FieldNotAllowed";

export function lostPoliciesOf(spec: HTTPProxySpec): LostPolicy[] {
  const host = spec.virtualhost ?? {};
  if (isChild(spec)) return ofChild(host);
  return [
    ...(isSet(host.from)
      ? [
          dropped(
            FROM_FIELD,
            MISPLACED,
            "is ignored beside fqdn; a root has no parent, so keep one of the two",
          ),
        ]
      : []),
    ...(spec.tcpproxy && !host.tls
      ? [
          dropped(
            TCP_FIELD,
            "TCPProxyError/TLSMustBeConfigured",
            "is chosen by the SNI, so it needs virtualhost.tls with secretName or passthrough",
          ),
        ]
      : []),
  ];
}

/** A child cannot set these for the host, and must not serve as if its author had not asked for them. */
function ofChild(host: PolicySpec & VirtualHostSpec): LostPolicy[] {
  const misplaced = (field: string): LostPolicy =>
    dropped(
      [...VIRTUAL_HOST, field],
      MISPLACED,
      "is the root's to set, and cannot stand beside from; remove it here",
    );
  const guards = ["tls" as const, ...ACCESS_CONTROL_FIELDS].filter((field) => isSet(host[field]));
  return [
    ...guards.map(
      (field): LostPolicy => ({
        ...misplaced(field),
        verdict: "held",
        guard: clientRequirement(field, host[field]),
      }),
    ),
    ...POLICY_FIELDS.filter((field) => isSet(host[field]) && !guards.includes(field))
      .sort()
      .map(misplaced),
  ];
}

function dropped(at: FieldPath, code: Code, message: string): LostPolicy {
  return { at, verdict: "dropped", problems: [error(code, at, message)] };
}

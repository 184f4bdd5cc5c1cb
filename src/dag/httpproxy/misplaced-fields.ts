/* Host-wide fields that are set on an object where they cannot apply. */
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

export interface FieldNode {
  readonly at: FieldPath;
  /** A field with only warnings is `serving`. */
  readonly verdict: Verdict;
  readonly problems: readonly Problem[];
  /** Set if the field is an access control. Every route at and below the object is then held. */
  readonly requirement?: Requirement;
}

const MISPLACED = "AttachmentError/FieldNotAllowed";

export function misplacedFieldsOf(spec: HTTPProxySpec): FieldNode[] {
  const host = spec.virtualhost ?? {};
  if (isChild(spec)) return ofChild(host);
  const nodes: FieldNode[] = [];
  if (isSet(host.from)) {
    const message = "is ignored beside fqdn; a root has no parent, so keep one of the two";
    nodes.push(dropped(FROM_FIELD, MISPLACED, message));
  }
  if (spec.tcpproxy && !host.tls) {
    const message = "is chosen by the SNI, so it needs virtualhost.tls with secretName or passthrough";
    nodes.push(dropped(TCP_FIELD, "TCPProxyError/TLSMustBeConfigured", message));
  }
  return nodes;
}

/** Only a root can set host-wide fields. A child that sets an access control is held, so that it does not serve unprotected. */
function ofChild(host: PolicySpec & VirtualHostSpec): FieldNode[] {
  const misplaced = (field: string): FieldNode =>
    dropped(
      [...VIRTUAL_HOST, field],
      MISPLACED,
      "can only be set on a root, not together with from; remove it here",
    );
  const accessControls = ["tls" as const, ...ACCESS_CONTROL_FIELDS].filter((field) => isSet(host[field]));
  return [
    ...accessControls.map(
      (field): FieldNode => ({
        ...misplaced(field),
        verdict: "held",
        requirement: clientRequirement(field, host[field]),
      }),
    ),
    ...POLICY_FIELDS.filter((field) => isSet(host[field]) && !accessControls.includes(field))
      .sort()
      .map(misplaced),
  ];
}

function dropped(at: FieldPath, code: Code, message: string): FieldNode {
  return { at, verdict: "dropped", problems: [error(code, at, message)] };
}

/* References from one object to another: who may make them, and to what. */
import {
  CONFIG_MAP,
  configMapKey,
  GATEWAY_GROUP,
  type NamespaceChoice,
  type ObjectReference,
  objectKey,
  selects,
} from "../../api/index.ts";
import type { Graph, Source } from "../../incremental/index.ts";
import { type Code, quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { CA_CONFIG_MAPS, type Inputs } from "../inputs/index.ts";
import { expiryMessage } from "../refs/secrets.ts";
import type { Context } from "./context.ts";

export function defineGrants(graph: Graph, inputs: Inputs): Source<true> {
  return graph.distinct(inputs.referenceGrants, function* ({ metadata, spec }) {
    for (const from of spec.from.filter(({ group }) => group === GATEWAY_GROUP)) {
      for (const to of spec.to)
        yield [grantKey(from, { ...to, namespace: metadata.namespace }), true as const];
    }
  });
}

/** A target without a name stands for all of its kind. */
function grantKey(from: { kind: string; namespace: string }, to: Partial<ObjectReference>): string {
  return JSON.stringify([from.kind, from.namespace, to.group, to.kind, to.namespace, to.name || null]);
}

/** To be asked before anything else, so that status tells nothing about what was not shared. */
export function isPermitted(
  target: ObjectReference,
  { read, grants, object }: Context,
  findings: Findings,
): boolean {
  const { namespace = object.namespace, kind, name } = target;
  if (namespace === object.namespace) return true;
  if ([name, undefined].some((named) => read(grants, grantKey(object, { ...target, name: named }))))
    return true;
  findings.error(
    "GatewayError/RefNotPermitted",
    `no ReferenceGrant in namespace ${namespace} lets a ${object.kind} in ${object.namespace} use ${kind} ${quote(name)}`,
  );
  return false;
}

export function describeKind({ group, kind }: Pick<ObjectReference, "group" | "kind">): string {
  return quote(group ? `${kind}.${group}` : kind);
}

/** Its key among the Secrets, if it is of a kind that is kept there. */
export function storedKey(
  { group, kind, namespace, name }: ObjectReference,
  ownNamespace: string,
): string | undefined {
  const key = objectKey(namespace ?? ownNamespace, name);
  if (group !== "") return undefined;
  if (kind === CONFIG_MAP) return configMapKey(key);
  return kind === "Secret" ? key : undefined;
}

/** Gives the key pair's key. `code` is for any fault but a missing grant. */
export function resolveKeyPair(
  target: ObjectReference,
  code: Code,
  context: Context,
  findings: Findings,
): string | undefined {
  if (!isPermitted(target, context, findings)) return undefined;
  const key = target.kind === "Secret" ? storedKey(target, context.object.namespace) : undefined;
  if (!key) return findings.error(code, `${describeKind(target)} cannot hold a certificate; name a Secret`);
  const { fault, expiredOn } = context.read(context.secrets.keyPairHealth, key) ?? {};
  if (fault) return findings.error(code, `Secret ${quote(key)} cannot be used: ${fault}`);
  if (expiredOn) findings.warn("TLSError/CertificateExpired", expiryMessage(key, expiredOn));
  return key;
}

/** Gives the keys of those that can be used. */
export function resolveAuthorities(
  targets: readonly ObjectReference[],
  wrongKind: Code,
  context: Context,
  findings: Findings,
): string[] {
  return targets.flatMap(
    (target, index) =>
      resolveAuthority(target, wrongKind, context, findings.at("caCertificateRefs", index)) ?? [],
  );
}

function resolveAuthority(
  target: ObjectReference,
  wrongKind: Code,
  context: Context,
  findings: Findings,
): string | undefined {
  const { read, secrets, inputs, object } = context;
  const key = storedKey(target, object.namespace);
  if (!key)
    return findings.error(
      wrongKind,
      `${describeKind(target)} cannot hold authorities; name a ConfigMap or a Secret`,
    );
  if (!isPermitted(target, context, findings)) return undefined;
  const isForbidden = target.kind === CONFIG_MAP && read(inputs.unreadableKinds, CA_CONFIG_MAPS);
  const fault = isForbidden ? "Bulkhead may not read ConfigMaps" : read(secrets.authorityHealth, key)?.fault;
  if (!fault) return key;
  return findings.error(
    "GatewayError/InvalidCACertificateRef",
    `${target.kind} ${quote(target.name)} cannot be used: ${fault}`,
  );
}

/** Whether an object in `namespace` is among those that an object in `ownNamespace` has chosen. */
export function isChosen(
  { from, selector }: NamespaceChoice,
  ownNamespace: string,
  namespace: string,
  { read, inputs }: Context,
): boolean {
  if (from !== "Selector") return from === "All" || (from === "Same" && namespace === ownNamespace);
  const labels = read(inputs.namespaces, namespace);
  return selector !== undefined && labels !== undefined && selects(selector, labels);
}

/** Tells of a choice that can never hold. */
export function checkChoice(
  { from, selector }: NamespaceChoice,
  { read, inputs }: Context,
  findings: Findings,
): void {
  if (from !== "Selector") return;
  if (!selector)
    findings
      .at("selector")
      .warn("SpecError/IgnoredField", "is missing or has an unknown operator, so it selects nothing");
  else if (read(inputs.unreadableKinds, "Namespace"))
    findings
      .at("selector")
      .warn("SpecError/IgnoredField", "selects nothing, because Bulkhead may not list Namespaces");
}

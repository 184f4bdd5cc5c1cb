/* Key pairs and CA bundles that are named by an object reference, as in Gateway API. */

import { CONFIG_MAP, configMapKey, type ObjectReference, objectKey } from "../../api/index.ts";
import { type Code, quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { CA_CONFIG_MAPS } from "../inputs/index.ts";
import { describeKind, isPermitted, type Referrer } from "./reference-grants.ts";
import { checkHealth } from "./secrets.ts";

/** Returns the target's key in `inputs.secrets`, or undefined if it is neither a Secret nor a ConfigMap. */
export function storedKey(
  { group, kind, namespace, name }: ObjectReference,
  ownNamespace: string,
): string | undefined {
  const key = objectKey(namespace ?? ownNamespace, name);
  if (group !== "") return undefined;
  if (kind === CONFIG_MAP) return configMapKey(key);
  return kind === "Secret" ? key : undefined;
}

/** Returns the key pair's key. `code` is for any error but a missing ReferenceGrant. */
export function resolveKeyPair(
  target: ObjectReference,
  code: Code,
  context: Referrer,
  findings: Findings,
): string | undefined {
  if (!isPermitted(target, context, findings)) return undefined;
  const key = target.kind === "Secret" ? storedKey(target, context.object.namespace) : undefined;
  if (!key)
    return findings.error(code, `${describeKind(target)} cannot contain a certificate; name a Secret`);
  const health = context.read(context.secrets.keyPairHealth, key);
  return checkHealth(health, `Secret ${quote(key)}`, code, findings) ? key : undefined;
}

export type CaReferrer = Pick<Referrer, "read" | "inputs" | "secrets" | "referenceGrants" | "object">;

/** Returns the keys of the CA bundles that can be used. */
export function resolveCaBundles(
  targets: readonly ObjectReference[],
  wrongKind: Code,
  context: CaReferrer,
  findings: Findings,
): string[] {
  return targets.flatMap(
    (target, index) =>
      resolveCaBundle(target, wrongKind, context, findings.at("caCertificateRefs", index)) ?? [],
  );
}

function resolveCaBundle(
  target: ObjectReference,
  wrongKind: Code,
  context: CaReferrer,
  findings: Findings,
): string | undefined {
  const { read, secrets, inputs, object } = context;
  const key = storedKey(target, object.namespace);
  if (!key)
    return findings.error(
      wrongKind,
      `${describeKind(target)} cannot contain a CA bundle; name a ConfigMap or a Secret`,
    );
  if (!isPermitted(target, context, findings)) return undefined;
  const isForbidden = target.kind === CONFIG_MAP && read(inputs.unreadableKinds, CA_CONFIG_MAPS);
  const health = isForbidden
    ? { fault: "Bulkhead may not read ConfigMaps" }
    : read(secrets.caBundleHealth, key);
  const subject = `${target.kind} ${quote(target.name)}`;
  return checkHealth(health, subject, "GatewayError/InvalidCACertificateRef", findings) ? key : undefined;
}

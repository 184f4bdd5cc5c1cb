/* Key pairs and CA bundles that are named by an object reference, as in Gateway API. */

import type { ObjectReference } from "../../api/index.ts";
import { CONFIG_MAP, configMapKey, objectKey } from "../../api/index.ts";
import type { Code } from "../../model/index.ts";
import { quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { CA_CONFIG_MAPS } from "../inputs/index.ts";
import type { Referrer } from "./reference-grants.ts";
import { describeKind, isPermitted } from "./reference-grants.ts";
import { checkHealth } from "./secrets.ts";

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
  context: Referrer,
  findings: Findings,
): string | undefined {
  if (!isPermitted(target, context, findings)) return undefined;
  const key = target.kind === "Secret" ? storedKey(target, context.object.namespace) : undefined;
  if (!key) return findings.error(code, `${describeKind(target)} cannot hold a certificate; name a Secret`);
  const health = context.read(context.secrets.keyPairHealth, key);
  return checkHealth(health, `Secret ${quote(key)}`, code, findings) ? key : undefined;
}

/** Gives the keys of those that can be used. */
export function resolveCaBundles(
  targets: readonly ObjectReference[],
  wrongKind: Code,
  context: Referrer,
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
  context: Referrer,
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
  const health = isForbidden
    ? { fault: "Bulkhead may not read ConfigMaps" }
    : read(secrets.caBundleHealth, key);
  const subject = `${target.kind} ${quote(target.name)}`;
  return checkHealth(health, subject, "GatewayError/InvalidCACertificateRef", findings) ? key : undefined;
}

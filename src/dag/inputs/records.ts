import type { z } from "zod";
import {
  gatewayParametersSpec,
  gatewayRouteSpec,
  httpProxySpec,
  type LastValid,
  type RecordOwner,
  ROUTE_KINDS,
  readRecord,
} from "../../api/index.ts";
import type { Input } from "../../incremental/index.ts";
import { idOf } from "../../model/index.ts";
import { secretsNamedBy } from "../httpproxy/named-secrets.ts";
import type { Inputs } from "./index.ts";

/** A parsed Fall Back record and its input, where its key is the owner's UID. */
export interface RecordEntry {
  readonly input: Input<unknown>;
  readonly record: unknown;
  readonly secrets: readonly string[];
}

/** Without a ConfigMap, the entry removes the record. */
export function recordEntry(inputs: Inputs, owner: RecordOwner, configMap: unknown): RecordEntry | undefined {
  const entry = <Spec>(
    input: Input<LastValid<Spec>>,
    schema: z.ZodType<Spec>,
    secretsOf?: (spec: Spec) => readonly string[],
  ): RecordEntry => {
    const record = configMap === undefined ? undefined : readRecord(configMap, owner.uid, schema);
    const secrets = record && "spec" in record ? secretsOf?.(record.spec) : undefined;
    return { input, record, secrets: secrets ?? [] };
  };
  if (owner.kind === "HTTPProxy")
    return entry(inputs.lastValidProxies, httpProxySpec, (spec) => secretsNamedBy(spec, owner.namespace));
  if (ROUTE_KINDS.some((kind) => kind === owner.kind)) return entry(inputs.lastValidRoutes, gatewayRouteSpec);
  // It only says that a RoutePolicy applies, and does so even if it is damaged.
  if (owner.kind === "Ingress")
    return {
      input: inputs.affectedIngresses,
      record: configMap === undefined ? undefined : idOf(owner),
      secrets: [],
    };
  const hasParameters = owner.kind === "Gateway" || owner.kind === "GatewayClass";
  return hasParameters ? entry(inputs.lastValidParameters, gatewayParametersSpec) : undefined;
}

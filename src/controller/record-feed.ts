import type { z } from "zod";
import type { LastValid } from "../api/index.ts";
import {
  gatewayParametersSpec,
  gatewayRouteSpec,
  httpProxySpec,
  RECORD_LABEL,
  type RecordOwner,
  ROUTE_KINDS,
  readRecord,
  readRecordOwner,
  resources,
} from "../api/index.ts";
import { secretsNamedBy } from "../dag/index.ts";
import type { Input } from "../incremental/index.ts";
import { inform } from "../kube/index.ts";
import type { Intake } from "./intake.ts";

/** Hears of each record's ConfigMap as it enters the inputs, or that it is gone. */
type RecordListener = (owner: RecordOwner, configMap: unknown) => void;

/** Keeps the Fall Back records in step. Resolves once they are listed. */
export function feedRecords(intake: Intake, listener: RecordListener): Promise<void> {
  const { inputs, ownNamespace: namespace } = intake.terms;
  /** By the key of the record's ConfigMap. */
  const owners = new Map<string, RecordOwner>();
  const selection = {
    type: resources.configMap,
    namespace,
    labelSelector: RECORD_LABEL,
    onAccess: intake.noteAccess("ConfigMap"),
  };

  return inform(intake.context, selection, (key, raw) => {
    const owner = raw === undefined ? owners.get(key) : readRecordOwner(raw);
    if (!owner) return;
    if (raw === undefined) owners.delete(key);
    else owners.set(key, owner);

    const take = <Spec>(
      input: Input<LastValid<Spec>>,
      schema: z.ZodType<Spec>,
      secretsOf?: (spec: Spec) => string[],
    ): void => {
      const record = raw === undefined ? undefined : readRecord(raw, owner.uid, schema);
      const named = record && "spec" in record ? secretsOf?.(record.spec) : undefined;
      intake.secrets.admit(`record ${key}`, named ?? [], () => {
        intake.set(input, owner.uid, record);
        listener(owner, raw);
      });
    };
    if (owner.kind === "HTTPProxy")
      take(inputs.lastValidProxies, httpProxySpec, (spec) => secretsNamedBy(spec, owner.namespace));
    else if (ROUTE_KINDS.some((kind) => kind === owner.kind)) take(inputs.lastValidRoutes, gatewayRouteSpec);
    else if (owner.kind === "Gateway" || owner.kind === "GatewayClass")
      take(inputs.lastValidParameters, gatewayParametersSpec);
  });
}

/*
 * Names the object that an Envoy route came from, for access logs and for `explain`. Metadata takes Envoy longer to
 * load than all the rest of a route, so the route's name does that wherever it can.
 */
import { LOG_METADATA, readLogField } from "../../config/log-fields.ts";
import { type ObjectId, splitObjectId } from "../../model/index.ts";
import { textStruct } from "../../proto/index.ts";
import type { EnvoySettings } from "../common.ts";
import type { EnvoyRoute } from "../filters/filter.ts";

const OBJECT_KEY = "dev.bulkhead.object";

/** An Envoy format for the object, such as `HTTPProxy/shop/cart`. */
export const ROUTED_BY = `%COALESCE(${JSON.stringify({
  operators: [{ command: "METADATA", param: `ROUTE:${LOG_METADATA}:${OBJECT_KEY}` }, "ROUTE_NAME"],
})})%`;

/** `targetName` is set if the route needs its name for internal redirects. */
export function routeIdentity(
  object: ObjectId,
  targetName: string | undefined,
  settings: EnvoySettings,
): Pick<EnvoyRoute, "name" | "metadata"> {
  const parts = logsMetadata(settings) ? Object.entries(splitObjectId(object)) : [];
  const fields = [
    ...parts.map(([part, value]) => [`io.projectcontour.${part}`, value] as const),
    ...(targetName ? [[OBJECT_KEY, object] as const] : []),
  ];
  return {
    name: targetName ?? object,
    metadata: fields.length > 0 ? { filter_metadata: { [LOG_METADATA]: textStruct(fields) } } : undefined,
  };
}

export function isRedirectTarget(route: EnvoyRoute): boolean {
  return objectOfRoute(route) !== route.name;
}

/** Undefined for a route that no object wrote. */
export function objectOfRoute({ name, metadata }: EnvoyRoute): ObjectId | undefined {
  return metadata?.filter_metadata?.[LOG_METADATA]?.fields?.[OBJECT_KEY]?.stringValue ?? name;
}

function logsMetadata({ logsJson, accessLogFields, accessLogFormat = "" }: EnvoySettings): boolean {
  if (!logsJson) return /metadata/i.test(accessLogFormat);
  // The default fields have the parts of the object's name.
  return accessLogFields?.some((field) => /metadata/i.test(readLogField(field)[1])) ?? true;
}

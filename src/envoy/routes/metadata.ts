/*
 * Names the object and the field that an Envoy route came from, for access logs and for `explain`. Metadata takes Envoy
 * longer to load than all the rest of a route, so the route's name does that wherever it can.
 */
import { LOG_METADATA, REASON_KEY, ROUTE_KEY, ROUTE_SOURCES, readLogField } from "../../config/log-fields.ts";
import {
  formatPath,
  mainCause,
  type ObjectId,
  type Route,
  splitCode,
  splitObjectId,
} from "../../model/index.ts";
import { textStruct } from "../../proto/index.ts";
import type { EnvoySettings } from "../common.ts";
import type { EnvoyRoute } from "../filters/filter.ts";

/**
 * The default text line has the object and the field in two quoted columns, and Envoy 1.38 cannot split a name. So where
 * that line is written, the name holds the quotes between the two.
 */
const BETWEEN_COLUMNS = '" "';

/** An Envoy format for both columns, such as `"HTTPProxy/shop/cart" "spec.routes[1]"`. The CEL runs only if no route has a name. */
export const ROUTE_COLUMNS = `"%COALESCE(${JSON.stringify({
  operators: [...ROUTE_SOURCES, { command: "CEL", param: `'-/-/-${BETWEEN_COLUMNS}-'` }],
})})%"`;

type Identity = Pick<EnvoyRoute, "name" | "metadata">;

/**
 * `targetName` is set if the route needs its name for internal redirects. `fails` is set where it answers 5xx itself,
 * and it then names the fault, if it has one.
 */
export function routeIdentity(
  { member: { object }, at, verdict, problems }: Route,
  { targetName, fails }: { readonly targetName?: string | undefined; readonly fails?: boolean },
  settings: EnvoySettings,
): Identity {
  const name = `${object}${logsColumns(settings) ? BETWEEN_COLUMNS : " "}${formatPath(at)}`;
  const parts = logsMetadata(settings) ? Object.entries(splitObjectId(object)) : [];
  const cause = fails && verdict !== "serving" ? mainCause(problems) : undefined;
  const fields = [
    ...parts.map(([part, value]) => [`io.projectcontour.${part}`, value] as const),
    ...(targetName ? [[ROUTE_KEY, name] as const] : []),
    ...(cause ? [[REASON_KEY, splitCode(cause.code).reason] as const] : []),
  ];
  return {
    name: targetName ?? name,
    metadata: fields.length > 0 ? { filter_metadata: { [LOG_METADATA]: textStruct(fields) } } : undefined,
  };
}

export function isRedirectTarget(route: EnvoyRoute): boolean {
  return nameInMetadata(route) !== undefined;
}

/** Undefined for a route that no object wrote. */
export function objectOfRoute(route: EnvoyRoute): ObjectId | undefined {
  return (nameInMetadata(route) ?? route.name)?.split(/[" ]/, 1)[0];
}

function nameInMetadata({ metadata }: EnvoyRoute): string | undefined {
  return metadata?.filter_metadata?.[LOG_METADATA]?.fields?.[ROUTE_KEY]?.stringValue;
}

function logsColumns({ logsJson, accessLogFormat }: EnvoySettings): boolean {
  return !logsJson && accessLogFormat === undefined;
}

function logsMetadata({ logsJson, accessLogFields, accessLogFormat = "" }: EnvoySettings): boolean {
  // A route has its own name and its reason without these.
  const readsParts = (format: string): boolean => /metadata(?![^)]*:dev\.bulkhead\.)/i.test(format);
  if (!logsJson) return readsParts(accessLogFormat);
  // The default fields have the parts of the object's name.
  return accessLogFields?.some((field) => readsParts(readLogField(field)[1])) ?? true;
}

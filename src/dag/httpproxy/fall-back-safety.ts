/* Decides whether the last valid spec protects everything that the new one does. When in doubt, the answer is no. */

import type { HTTPProxySpec, RouteSpec, ServiceSpec } from "../../api/index.ts";
import type { PolicySpec } from "../policy/descriptor.ts";
import { ACCESS_CONTROL_FIELDS, isSet } from "../policy/index.ts";
import { isChild } from "./attachment.ts";

/** Returns the field of the newer spec that adds, tightens or changes an access control, if any. */
export function tightenedField(older: HTTPProxySpec, newer: HTTPProxySpec): string | undefined {
  const kept = new Set(protectionsOf(older).map(({ key }) => key));
  const added = protectionsOf(newer).find(({ key }) => !kept.has(key));
  return (
    added?.field ??
    droppedExemption(older, newer) ??
    closedToHttp(older, newer) ??
    narrowedGrants(older, newer)
  );
}

interface Protection {
  readonly field: string;
  readonly key: string;
}

function protectionsOf({ virtualhost: host = {}, routes = [], tcpproxy }: HTTPProxySpec): Protection[] {
  const { tls } = host;
  const ofHost: [string, unknown][] = [
    ...accessControlsIn(host),
    ["tls", Boolean(tls)],
    ["tls.clientValidation", tls?.clientValidation],
    ["tls.minimumProtocolVersion", tls?.minimumProtocolVersion === "1.3"],
  ];
  return [
    ...protections("spec.virtualhost", "", ofHost),
    ...protections("spec.tcpproxy", "", [["services", upstreamProtection(tcpproxy?.services ?? [])]]),
    ...routes.flatMap((route, index) =>
      protections(`spec.routes[${index}]`, matchOf(route), [
        ...accessControlsIn(route),
        ["services", upstreamProtection(route.services ?? [])],
      ]),
    ),
  ];
}

function accessControlsIn(spec: PolicySpec): [string, unknown][] {
  return ACCESS_CONTROL_FIELDS.filter((field) => isSet(spec[field])).map((field) => [field, spec[field]]);
}

function protections(path: string, scope: string, fields: readonly [string, unknown][]): Protection[] {
  return fields
    .filter(([, value]) => isSet(value))
    .map(([field, value]) => ({ field: `${path}.${field}`, key: JSON.stringify([scope, field, value]) }));
}

/** Ignores the Services' names, because a misspelt name is exactly the edit to fall back from. */
function upstreamProtection(services: readonly ServiceSpec[]): string[] {
  const modes = services.map(({ validation, protocol }) =>
    validation ? JSON.stringify(validation) : protocol === "tls" || protocol === "h2" ? "tls" : "",
  );
  return modes.some(Boolean) ? [...new Set(modes)].sort() : [];
}

function matchOf(route: RouteSpec): string {
  return JSON.stringify(route.conditions ?? []);
}

/** A route that loses its own policy gets the host's, which may be stricter. A child must assume that it is. */
function droppedExemption(older: HTTPProxySpec, newer: HTTPProxySpec): string | undefined {
  const kept = new Set(protectionsOf(newer).map(({ key }) => key));
  const mayBeProtected = isChild(newer) || accessControlsIn(newer.virtualhost ?? {}).length > 0;
  const isExemption = ({ field, key }: Protection): boolean =>
    key.includes('"disabled":true') || (mayBeProtected && /^spec\.routes.*\.(?!lua)\w+Policy$/.test(field));
  return protectionsOf(older).find((protection) => isExemption(protection) && !kept.has(protection.key))
    ?.field;
}

/** The older spec serves something on plain HTTP that the newer one may redirect. */
function closedToHttp(older: HTTPProxySpec, newer: HTTPProxySpec): string | undefined {
  const withInsecure = ({ routes = [] }: HTTPProxySpec, allows: boolean): RouteSpec[] =>
    routes.filter(({ permitInsecure = false }) => permitInsecure === allows);
  const [stillOpen, alreadyClosed] = [withInsecure(newer, true), withInsecure(older, false)].map(
    (routes) => new Set(routes.map(matchOf)),
  );
  const newlyClosed = withInsecure(newer, false).filter((route) => !alreadyClosed?.has(matchOf(route)));
  const closes = (open: RouteSpec): boolean =>
    !stillOpen?.has(matchOf(open)) || newlyClosed.some((route) => mayOutrank(route, open));
  return withInsecure(older, true).some(closes) ? "permitInsecure" : undefined;
}

function mayOutrank(route: RouteSpec, other: RouteSpec): boolean {
  const pathOf = ({ conditions = [] }: RouteSpec): string | undefined =>
    conditions.some(({ regex }) => regex)
      ? undefined
      : conditions.map(({ prefix, exact }) => prefix ?? exact ?? "").join("") || "/";
  const [path, otherPath] = [pathOf(route), pathOf(other)];
  return path === undefined || otherPath === undefined || path.startsWith(otherPath);
}

/** A revoked grant takes effect, whatever else is wrong with the edit. */
function narrowedGrants(
  { allowChildren: before }: HTTPProxySpec,
  { allowChildren: after }: HTTPProxySpec,
): string | undefined {
  const remaining = new Set(after?.map((grant) => JSON.stringify(grant)));
  const isKept = before ? before.every((grant) => remaining.has(JSON.stringify(grant))) : !after;
  return isKept ? undefined : "spec.allowChildren";
}

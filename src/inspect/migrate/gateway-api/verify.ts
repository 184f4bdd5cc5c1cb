/* Compiles the new objects, and compares each rule with the route that it came from. */
import { dequal } from "dequal";
import type { Fields } from "../../../api/lenient.ts";
import type { Settings } from "../../../config/index.ts";
import {
  backendsOf,
  describeObject,
  describeProblem,
  isError,
  isWorking,
  type Route,
} from "../../../model/index.ts";
import { admit, subjectOf } from "../../admission/index.ts";
import { nameOf } from "../../finding.ts";
import type { Manifest } from "../../manifests/index.ts";
import { statusesIn } from "../../view.ts";
import { asManifest, type Converted } from "../converted.ts";
import type { Rule } from "./hosts.ts";
import type { WrittenRoute } from "./routes.ts";
import { compile } from "./source.ts";

export function verify(
  results: readonly (Converted | WrittenRoute)[],
  others: readonly Manifest[],
  settings: Settings,
): void {
  const manifests = results.map(({ object }) => asManifest(object));
  const byId = new Map(results.map(({ object }, index) => [idOf(object), results[index]]));
  const fail = (name: string, message: string): void => {
    const [original] = [...byId].find(([id]) => nameOf(id) === name)?.[1]?.originals ?? [];
    original?.fail([], `becomes ${name}, which has an error at ${message}`);
  };
  for (const { severity, object = "", field, message } of admit(manifests, "default").findings)
    if (severity === "error") fail(object, `${field}: ${message}`);

  const dryRun = compile([...others, ...manifests], {
    ...settings,
    gateway: { ...settings.gateway, bound: undefined },
  });
  for (const { id, problems } of statusesIn(dryRun)) {
    // The errors of an HTTPRoute are found rule by rule.
    const errors = id.startsWith("HTTPRoute/") ? problems.filter(({ at }) => at[1] !== "rules") : problems;
    for (const problem of errors.filter(isError))
      if (byId.has(id)) fail(nameOf(id), describeProblem(problem));
  }
  for (const [, { routes }] of dryRun.model.hosts.entries()) {
    for (const route of routes) {
      const written = byId.get(route.member.object);
      const rule = written && "rules" in written ? written.rules[Number(route.at[2])] : undefined;
      const fault = rule && faultOf(route, rule);
      if (fault) rule.original.fail(rule.source.at, fault);
    }
  }
}

function idOf(object: Fields): string {
  return subjectOf(asManifest(object), "default").id;
}

function faultOf(route: Route, { source, backendRefs, filters }: Rule): string | undefined {
  // Its loss is already reported.
  if (!backendRefs && !filters) return undefined;
  if (!isWorking(route))
    return `becomes a rule of ${describeObject(route.member.object)} that does not work: ${route.problems.map(({ message }) => message).join("; ")}`;
  if (backendRefs && source.action.kind === "forward" && !dequal(connectionsOf(route), connectionsOf(source)))
    return "how it reaches its Service cannot be carried over; give the Service's port an appProtocol, or write a BackendTLSPolicy";
  return undefined;
}

function connectionsOf({ action }: Route): unknown[] {
  return backendsOf(action).map(({ upstream: { endpoints, http2, tls, dns } }) => [
    endpoints,
    http2,
    tls,
    dns,
  ]);
}

/* Merges header edits by name: the narrowest edit of each header wins. */
import type { HeaderEdits, HeaderPolicy, Route } from "../../model/index.ts";
import { backendsOf, splitObjectId } from "../../model/index.ts";
import { withBackends, withPolicy, withWarning } from "./forwarding.ts";
import { withoutHeaders } from "./header-checks.ts";

export function combineHeaders(outer: HeaderPolicy, inner: HeaderPolicy): HeaderPolicy {
  const { host, hostFromHeader } = inner.host || inner.hostFromHeader ? inner : outer;
  const { request = [], response = [] } = inner.editedByBackends ?? {};
  const combined = {
    request: combineEdits(
      having(outer.request, (name) => !request.includes(name)),
      inner.request,
    ),
    response: combineEdits(
      having(outer.response, (name) => !response.includes(name)),
      inner.response,
    ),
    host,
    hostFromHeader,
  };
  if (!inner.editedByBackends) return combined;
  const underBackends = {
    request: having(outer.request, (name) => request.includes(name)),
    response: having(outer.response, (name) => response.includes(name)),
  };
  return { ...combined, underBackends };
}

function combineEdits(
  outer: HeaderEdits | undefined,
  inner: HeaderEdits | undefined,
): HeaderEdits | undefined {
  if (!outer || !inner) return inner ?? outer;
  const replaced = new Set([...inner.set.map(({ name }) => name), ...inner.remove]);
  const { set = [], add = [], remove = [] } = having(outer, (name) => !replaced.has(name)) ?? {};
  return {
    set: [...set, ...inner.set],
    add: [...add, ...(inner.add ?? [])],
    remove: [...remove, ...inner.remove],
  };
}

function having(
  edits: HeaderEdits | undefined,
  isWanted: (name: string) => boolean,
): HeaderEdits | undefined {
  return (
    edits && {
      set: edits.set.filter(({ name }) => isWanted(name)),
      add: edits.add?.filter(({ name }) => isWanted(name)),
      remove: edits.remove.filter(isWanted),
    }
  );
}

export function applyHeaders(merged: Route, policy: HeaderPolicy): Route {
  const { underBackends, editedByBackends: _, ...own } = policy;
  const leftOut = new Set<string>();
  const allowed = (edits: HeaderPolicy): HeaderPolicy =>
    withoutForged(edits, merged, (name) => leftOut.add(name));
  let route = withPolicy(merged, { headers: Object.values(own).some(Boolean) ? allowed(own) : undefined });
  if (underBackends) {
    const inherited = allowed(underBackends);
    route = withBackends(route, (backend) => ({
      ...backend,
      headers: combineHeaders(inherited, backend.headers ?? {}),
    }));
  }
  for (const name of leftOut)
    route = withWarning(
      route,
      `a RoutePolicy does not set ${name} here, because a Service of another namespace may trust it`,
    );
  return withServerName(route, own.host);
}

function withoutForged(policy: HeaderPolicy, route: Route, report: (name: string) => void): HeaderPolicy {
  if (!policy.request?.set.some(({ onlyTo }) => onlyTo)) return policy;
  const { mirrors = [] } = route.policy;
  const receivers = [...backendsOf(route.action), ...mirrors].map(({ upstream }) => upstream.namespace);
  const request = withoutHeaders(
    policy.request,
    ({ onlyTo }) => onlyTo !== undefined && receivers.some((namespace) => namespace !== onlyTo),
    report,
  );
  return { ...policy, request };
}

/** An HTTPProxy's rewritten Host is also its SNI, wherever that was written. */
function withServerName(route: Route, host: string | undefined): Route {
  if (!host || splitObjectId(route.member.object).kind !== "HTTPProxy") return route;
  return withBackends(route, (backend) => {
    const { upstream, headers } = backend;
    const isSettled = !upstream.tls || headers?.host || upstream.tls.sni === host;
    return isSettled
      ? backend
      : { ...backend, upstream: { ...upstream, tls: { ...upstream.tls, sni: host } } };
  });
}

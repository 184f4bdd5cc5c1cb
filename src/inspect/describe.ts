/* Short descriptions of parts of the model. None of them quotes a header's value, a body or a key. */

import { describePolicy, policies } from "../dag/policy/index.ts";
import { filters } from "../envoy/filters/index.ts";
import {
  type Action,
  type Backend,
  type Host,
  isWorking,
  type L4Proxy,
  policyOn,
  type Route,
  type Timeout,
  totalWeight,
  type Upstream,
} from "../model/index.ts";

export function describeUpstream({ namespace, service, port, tls, http2 }: Upstream): string {
  const protocols = [tls && "TLS", http2 && "HTTP/2"].filter(Boolean).join(", ");
  return `${namespace}/${service}${port ? `:${port}` : ""}${protocols && ` (${protocols})`}`;
}

export function percent(share: number): string {
  return `${Number((share * 100).toPrecision(3))}%`;
}

function byWeight(parts: readonly { readonly weight: number; readonly text: string }[]): string {
  const total = totalWeight(parts);
  return parts
    .map(({ weight, text }) => (parts.length > 1 ? `${text} ${percent(weight / total)}` : text))
    .join(", ");
}

function weighted(backends: readonly Backend[]): { weight: number; text: string }[] {
  return backends.map(({ upstream, weight }) => ({ weight, text: describeUpstream(upstream) }));
}

export function describeAction(action: Action): string {
  switch (action.kind) {
    case "forward":
      return byWeight(weighted(action.backends));
    case "weighted":
      return byWeight(
        action.actions.map(({ weight, action: choice }) => ({ weight, text: describeAction(choice) })),
      );
    case "redirect":
      return `redirect ${action.status}`;
    case "respond":
      return `status ${action.status}`;
  }
}

export function describeL4Proxy(proxy: L4Proxy): string {
  if (!isWorking(proxy)) return "closed";
  return byWeight([
    ...weighted(proxy.backends),
    ...(proxy.lostWeight > 0 ? [{ weight: proxy.lostWeight, text: "closed" }] : []),
  ]);
}

export function describeTimeout(milliseconds: NonNullable<Timeout>): string {
  if (milliseconds === Infinity) return "infinity";
  return milliseconds % 1000 === 0 ? `${milliseconds / 1000}s` : `${milliseconds}ms`;
}

/** What may turn a request away before the route's action, in the order that it is met. */
export function guardsOn({ policy = {} }: Partial<Route>, host: Host, isTls: boolean): string[] {
  const applying = policyOn(isTls ? "https" : "http", { ...host.policy, ...policy });
  const clients = isTls ? (host.https?.termination ?? host.http?.termination)?.clientValidation : undefined;
  return [
    clients &&
      `a client certificate${clients.isOptional ? ", if one is shown" : ""}${clients.isAdvisory ? ", which is not checked" : ""}`,
    ...filters.map(({ policy: key }) => key && policies[key].controlsAccess && describePolicy(key, applying)),
  ].filter((guard): guard is string => typeof guard === "string" && guard !== "");
}

/* Short descriptions of parts of the model. None of them quotes a header's value, a body or a key. */
import { describePolicy, POLICY_KEYS, policies } from "../dag/policy/index.ts";
import {
  type Action,
  type Backend,
  type ClientValidation,
  formatPath,
  type Host,
  isWorking,
  type L4Proxy,
  policyOn,
  type Route,
  type Scheme,
  type TreeNode,
  totalWeight,
  type Upstream,
} from "../model/index.ts";
import { nameOf } from "./finding.ts";
import { namesOfSources } from "./policy-sources.ts";

/** An object's include or route, with all the conditions that lead to it. */
export interface Link {
  readonly object: string;
  readonly field: string;
  readonly match?: string | undefined;
}

export function linkTo({ member, at }: Pick<TreeNode, "member" | "at">, match?: string): Link {
  return { object: nameOf(member.object), field: formatPath(at), match };
}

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

/** What applies to a route or, without one, to a host. `guards` are the access controls, and `policies` the rest. */
export function describePolicies(
  { route, host, scheme }: { route?: Route | undefined; host?: Host | undefined; scheme: Scheme },
  clients: ClientValidation | undefined,
  order = POLICY_KEYS,
): { guards: string[]; policies: string[] } {
  const own = route?.action.kind === "weighted" ? route.action.actions.map(({ policy }) => policy) : [{}];
  const variants = own.map((policy) => policyOn(scheme, { ...host?.policy, ...route?.policy, ...policy }));
  const describeAll = (controlsAccess: boolean): string[] =>
    order.flatMap((key) => {
      if (policies[key].controlsAccess !== controlsAccess) return [];
      const texts = new Set(variants.map((policy) => describePolicy(key, policy)));
      const sources = namesOfSources(route?.policySources, key);
      const notes = `${texts.size > 1 ? " (on some backends)" : ""}${sources && ` (from ${sources})`}`;
      return [...texts].flatMap((text) => (text ? `${text}${notes}` : []));
    });
  const caveats = [
    clients?.isOptional && "if one is shown",
    clients?.acceptsUntrusted && "which is not checked",
  ];
  const certificate = clients ? [["a client certificate", ...caveats].filter(Boolean).join(", ")] : [];
  return { guards: [...certificate, ...describeAll(true)], policies: describeAll(false) };
}

/** The access controls that a request to the route meets, over HTTPS if its host has that. */
export function accessControlsOf(route: Route, host: Host): string[] {
  const termination = host.https?.termination ?? host.http?.termination;
  const scheme = host.https || termination ? "https" : "http";
  return describePolicies({ route, host, scheme }, termination?.clientValidation).guards;
}

/* One route of the model, as a rule of an HTTPRoute. */
import type { Fields } from "../../../api/lenient.ts";
import {
  type Action,
  type Backend,
  isWorking,
  type Mirror,
  type Policy,
  policyOn,
  type Redirect,
  type Route,
  type Scheme,
} from "../../../model/index.ts";
import { type Losses, setFields } from "./losses.ts";
import { withDefaultsAsHeaders } from "./nginx-defaults.ts";
import { writePolicies } from "./policies.ts";

/** A rule without its match. One with neither backends nor a redirect answers 500. */
export interface Handling {
  readonly filters?: readonly object[];
  readonly backendRefs?: readonly object[];
  /** The specs of the RoutePolicies that it names. */
  readonly policies?: readonly Fields[];
}

export const CLOSED: Handling = {};

interface Place {
  readonly namespace: string;
  readonly scheme: Scheme;
  /** What the host sets for all its routes. */
  readonly ofHost: Policy | undefined;
  readonly routes: readonly Route[];
}

export function writeHandling(
  route: Route,
  { namespace, scheme, ofHost, routes }: Place,
  losses: Losses,
): Handling {
  if (!isWorking(route)) return CLOSED;
  const { action } = route;
  const directResponse =
    action.kind === "respond" && !REDIRECT_CODES.includes(action.status) ? action : undefined;
  // A rule needs a backend, even if a policy answers for it.
  const sibling =
    directResponse &&
    routes.find((one) => one.member.object === route.member.object && one.action.kind === "forward");
  const { mirrors = [], ...policy } = policyOn(scheme, { ...ofHost, ...route.policy, directResponse });
  const {
    filters = [],
    backendRefs,
    policies: ofAction = [],
  } = writeAction(sibling?.action ?? action, namespace, losses);
  const policies = writePolicies(
    withDefaultsAsHeaders(policy, scheme, action.kind === "forward"),
    { namespace, scheme },
    losses,
  );
  const mirroring =
    action.kind === "forward"
      ? mirrors.flatMap((mirror) => writeMirror(mirror, namespace, losses) ?? [])
      : [];
  const isServed = !losses.isClosed && (backendRefs || filters.length > 0);
  return isServed
    ? { filters: [...filters, ...mirroring], backendRefs, policies: [...policies, ...ofAction] }
    : CLOSED;
}

export function redirectToHttps({ httpsRedirect }: Route): Handling {
  return redirecting(
    { scheme: "https", statusCode: httpsRedirect?.status ?? 301 },
    httpsRedirect?.stripsSlash,
  );
}

function redirecting(requestRedirect: object, stripsSlash = false): Handling {
  const policies = stripsSlash ? [{ stripTrailingSlashInRedirects: true }] : [];
  return { filters: [{ type: "RequestRedirect", requestRedirect }], policies };
}

const REDIRECT_CODES = [301, 302, 303, 307, 308];

function writeAction(action: Action, namespace: string, losses: Losses): Handling {
  if (action.kind === "forward") {
    const { kind: _kind, weights: _weights, backends: _backends, ...unread } = action;
    for (const field of setFields(unread)) losses.add(`the choice of a backend by ${field}`);
    const isShared = action.backends.length > 1;
    return {
      backendRefs: action.backends.map((backend) => writeBackend(backend, isShared, namespace, losses)),
    };
  }
  if (action.kind === "redirect") return writeRedirect(action, losses);
  if (action.kind === "weighted")
    return losses.add("a split between different kinds of answer", true) ?? CLOSED;
  // Its Location is among the route's response headers, which replace the filter's.
  if (REDIRECT_CODES.includes(action.status)) return redirecting({ statusCode: action.status });
  return losses.add(`a direct response of ${action.status}`, true) ?? CLOSED;
}

function writeRedirect(
  { kind: _, status, scheme, host, port, defaultPort: _port, stripsSlash, path, ...unread }: Redirect,
  losses: Losses,
): Handling {
  if (setFields(unread).length > 0)
    return losses.add("a redirect to a part of the request's path", true) ?? CLOSED;
  const newPath = path && { type: "ReplaceFullPath", replaceFullPath: path };
  return redirecting({ scheme, hostname: host, port, path: newPath, statusCode: status }, stripsSlash);
}

function writeBackend(
  { upstream, weight, ...unread }: Backend,
  isShared: boolean,
  namespace: string,
  losses: Losses,
): object {
  for (const field of setFields(unread)) losses.add(`the ${field} of one backend`);
  if (upstream.namespace !== namespace) losses.add(`a backend in namespace ${upstream.namespace}`, true);
  if (!upstream.port)
    losses.add(`the name of a port of Service ${upstream.service}, which is not among the files,`, true);
  return { name: upstream.service, port: upstream.port, weight: isShared ? Math.ceil(weight) : undefined };
}

function writeMirror(
  { upstream, share, keepsHost, ...unread }: Mirror,
  namespace: string,
  losses: Losses,
): object | undefined {
  if (upstream.namespace !== namespace || upstream.dns || !keepsHost || setFields(unread).length > 0)
    return losses.add("a mirror");
  const backendRef = { name: upstream.service, port: upstream.port };
  return {
    type: "RequestMirror",
    requestMirror: { backendRef, percent: share < 1 ? Math.round(share * 100) : undefined },
  };
}

/* The Service that answers in place of a backend: for its errors, while it has no endpoints, and where no path matches. */
import { objectKey } from "../../../../api/index.ts";
import { splitList } from "../../../../config/index.ts";
import type { BackendPage, Route, Upstream } from "../../../../model/index.ts";
import { backendsOf, NOT_FOUND, quote } from "../../../../model/index.ts";
import { type ClusterContext, contextIn } from "../../../context.ts";
import { Findings } from "../../../findings.ts";
import { resolveServicePort } from "../../../refs/services.ts";
import { exact, type Family, type Location, type NginxContext } from "../family.ts";
import { editingHeaders } from "../headers.ts";
import type { AnnotationReader } from "../reader.ts";

export const errorPages: Family = {
  rows: {
    "custom-http-errors": exact(
      "Responses with these statuses are replaced by the answer of `default-backend`, or of `ingressNginx.defaultBackend`. For a request that an access control refused, that Service is not told the URI, and the status stays.",
    ),
    "disable-proxy-intercept-errors": exact("The backend's own errors pass, and only Envoy's get a page."),
    "default-backend": exact(
      "The Service, by its first port, that serves error pages, and requests while the backend has no endpoints.",
    ),
  },
  parse(annotations, context) {
    const statusCodes = annotations.value(
      "custom-http-errors",
      parseCodes,
      "a list of statuses from 400 to 599",
    );
    const own = ownDefaultBackend(annotations, context);
    const global = globalDefaultBackend(context, new Findings([]));
    const upstream = own ?? global;
    if (statusCodes && !upstream)
      annotations.differs(
        "custom-http-errors",
        "has no default backend to ask, so errors pass as they are, where ingress-nginx answered its own 404",
      );
    if (!upstream) return undefined;
    const onlyForEnvoysErrors = annotations.flag("disable-proxy-intercept-errors") || undefined;
    return {
      editRoute(written, location) {
        const route = withDefaultBackend(written, own, global, location, context);
        if (!statusCodes) return route;
        const source = { ...pageFrom(upstream, location, context), onlyForEnvoysErrors };
        return { ...route, policy: { ...route.policy, errorPages: [{ statusCodes, source }] } };
      },
    };
  },
};

function parseCodes(text: string): number[] | undefined {
  const codes = splitList(text);
  return codes.length > 0 && codes.every((code) => /^[45]\d\d$/.test(code))
    ? [...new Set(codes.map(Number))]
    : undefined;
}

function firstPortOf(
  namespace: string,
  name: string,
  context: ClusterContext,
  findings: Findings,
): Upstream | undefined {
  const ports = context.read(context.inputs.services, objectKey(namespace, name))?.ports;
  const port = ports?.find(({ protocol }) => protocol === "TCP")?.port ?? 80;
  const ofService = contextIn(namespace, context.read, context);
  return resolveServicePort(ofService, { namespace, name, port }, findings)?.upstream;
}

function ownDefaultBackend(annotations: AnnotationReader, context: NginxContext): Upstream | undefined {
  const name = annotations.matching("default-backend", /^[a-z\d-]{1,63}$/, "the name of a Service");
  if (!name) return undefined;
  const findings = new Findings([]);
  const upstream = firstPortOf(context.namespace, name, context, findings);
  return upstream ?? annotations.reject("default-backend", findings.problems[0]?.message ?? quote(name));
}

/** `ingressNginx.defaultBackend`. */
export function globalDefaultBackend(context: ClusterContext, findings: Findings): Upstream | undefined {
  const [namespace, name] = context.settings.routing.ingressNginx.defaultBackend?.split("/") ?? [];
  return namespace && name ? firstPortOf(namespace, name, context, findings) : undefined;
}

function aboutLocation({ backend }: Location, { namespace, name }: NginxContext): [string, string][] {
  return [
    ["x-namespace", namespace],
    ["x-ingress-name", name],
    ["x-service-name", backend?.name ?? ""],
    ["x-service-port", String(backend?.port ?? "")],
  ];
}

function pageFrom(upstream: Upstream, location: Location, context: NginxContext): BackendPage {
  const authority = `${upstream.service}.${upstream.namespace}.svc`;
  return {
    kind: "backend",
    upstream,
    authority,
    path: "/",
    takesOver: { headers: aboutLocation(location, context) },
  };
}

function withDefaultBackend(
  route: Route,
  own: Upstream | undefined,
  global: Upstream | undefined,
  location: Location,
  context: NginxContext,
): Route {
  const to = (upstream: Upstream): Route => ({
    ...route,
    action: { kind: "forward", backends: [{ upstream, weight: 1 }], weights: "none" },
  });
  if (route.action === NOT_FOUND) return global ? to(global) : route;
  const hasEndpoints = ({ endpoints }: Upstream): boolean =>
    Boolean(context.read(context.hasEndpoints, endpoints));
  const backends = backendsOf(route.action).map(({ upstream }) => upstream);
  if (!own || backends.length === 0 || backends.some(hasEndpoints) || !hasEndpoints(own)) return route;
  const headers = [["x-code", "503"], ...aboutLocation(location, context)];
  const set = [
    ...headers.map(([name = "", text = ""]) => ({ name, value: [{ text }] })),
    { name: "x-format", value: [{ variable: "REQ(accept)" }] },
  ];
  return editingHeaders(to(own), { request: { set, remove: [] } });
}

/* Converts one Ingress's paths to HTTPProxy routes, with the parsers that `serve` uses. */
import { type Ingress, type IngressPath, objectKey, readIngress, type Service } from "../../api/index.ts";
import { type Fields, fieldsOf, itemsOf } from "../../api/lenient.ts";
import { defaultSettings, limitsIn, type Settings } from "../../config/index.ts";
import { Findings } from "../../dag/findings.ts";
import { readAnnotations } from "../../dag/ingress/annotations.ts";
import { asksForRegex } from "../../dag/ingress/nginx/families/rewrites.ts";
import { NGINX_PREFIX } from "../../dag/ingress/nginx/family.ts";
import { wholePathRegex } from "../../dag/ingress/nginx/locations.ts";
import type { AnnotationReader } from "../../dag/ingress/nginx/reader.ts";
import { readerOf } from "../../dag/ingress/nginx/table.ts";
import type { IngressOptions } from "../../dag/ingress/parser.ts";
import { pathsOf, readMatch } from "../../dag/ingress/paths.ts";
import { ANNOTATIONS } from "../../dag/inputs/options.ts";
import { describeDuration } from "../../dag/limits.ts";
import { ANY_HOST, type FieldPath, type PathMatch, splitObjectId } from "../../model/index.ts";
import { annotationsOf, type Original, unlessEmpty } from "./converted.ts";
import { rowAt, wasForIngressNginx } from "./ingress-nginx.ts";

export interface Entry {
  readonly host: string;
  readonly at: FieldPath;
  readonly match: PathMatch;
  /** The route without its conditions and `permitInsecure`. */
  readonly route: object;
}

export interface ReadIngress {
  readonly original: Original;
  readonly ingress: Ingress;
  readonly plain: IngressOptions["plainHttp"];
  /** It was written for ingress-nginx. */
  readonly isForNginx: boolean;
  /** As in ingress-nginx, plain HTTP is redirected as soon as the host has TLS. */
  readonly redirectsWithTls: boolean;
  /** It has an access control that an HTTPProxy cannot express, so its routes must answer 503. */
  readonly isHeld: boolean;
  /** Of equal matches the first wins. */
  readonly entries: readonly Entry[];
}

/** `services` are by `namespace/name`, and give the numbers of named ports. */
export function readPaths(
  original: Original,
  services: ReadonlyMap<string, Service>,
  settings: Settings,
): ReadIngress {
  const { namespace } = splitObjectId(original.subject.id);
  const metadata = { ...fieldsOf(original.raw.metadata), namespace, annotations: annotationsOf(original) };
  const ingress = readIngress({ ...original.raw, metadata });
  const findings = new Findings(ANNOTATIONS);
  const context = { settings: defaultSettings, limits: limitsIn(defaultSettings.routing.limits, namespace) };
  const options = readAnnotations(ingress.metadata.annotations, context, findings);
  const isForNginx = wasForIngressNginx(ingress, settings);
  const ofNginx = isForNginx ? readerOf(ingress.metadata.annotations) : undefined;
  // As a route of its own, a canary would get all of the path's requests or none.
  const isCanary = readerOf(ingress.metadata.annotations).flag("canary");
  if (isCanary)
    original.fail(
      [],
      "is a canary, and is left out, so its Service gets no requests",
      "add it to its route's services, or use --to gateway-api",
    );
  const entries = [...(isCanary ? [] : pathsOf(ingress))].flatMap(([host, at, written]) => {
    const path = ofNginx ? asNginxReadsIt(written, ofNginx) : written;
    if (host === ANY_HOST)
      return original.warn(at, "is left out: an HTTPProxy needs a host", "keep an Ingress for it") ?? [];
    const match = readMatch(path, new Findings([...at, "path"], findings.problems));
    const service = serviceOf(path, (name) => services.get(objectKey(namespace, name)), original, at);
    return match && service
      ? { host, at, match, route: { services: [service], ...policiesOf(options, path) } }
      : [];
  });
  for (const { at, message } of isCanary ? [] : findings.problems) {
    const changesTraffic = isForNginx && (rowAt(at)?.support ?? "noEffect") !== "noEffect";
    if (isForNginx && at.at(-1) === `${NGINX_PREFIX}ssl-redirect`) continue;
    if (changesTraffic) original.fail(at, message, "use --to gateway-api, or keep the Ingress");
    else original.warn(at, message);
  }
  for (const name of original.routePolicies)
    original.fail([], `is a target of RoutePolicy ${name}`, "add the HTTPProxy to its targetRefs");
  if (options.policy.ipFilter?.and)
    original.warn(
      ANNOTATIONS,
      "has several lists of source ranges, and a route takes one",
      "merge the lists",
    );
  return {
    original,
    ingress,
    isForNginx,
    redirectsWithTls: ofNginx?.flag("ssl-redirect", true) ?? false,
    isHeld: Boolean(options.invalid || options.policy.ipFilter?.and || original.routePolicies.length > 0),
    plain: options.plainHttp,
    entries: entries.reverse(),
  };
}

/** There, `ImplementationSpecific` is `Prefix`, and a regex ignores case and may match only the start. */
function asNginxReadsIt(written: IngressPath, annotations: AnnotationReader): IngressPath {
  const { path, pathType } = written;
  if (path !== "/" && asksForRegex(annotations, path))
    return { ...written, path: wholePathRegex(path), pathType: "ImplementationSpecific" };
  return pathType === "Exact" ? written : { ...written, pathType: "Prefix" };
}

function serviceOf(
  { backend }: IngressPath,
  find: (name: string) => Service | undefined,
  original: Original,
  at: FieldPath,
): object | undefined {
  if (!backend) return original.warn([...at, "backend"], "is left out: only a Service can be a backend");
  const { name, port: written } = backend;
  const port =
    typeof written === "number" ? written : find(name)?.ports.find((one) => one.name === written)?.port;
  if (port) return { name, port };
  return original.warn(
    [...at, "backend"],
    `is left out: an HTTPProxy needs the number of port ${written}`,
    `add Service ${name} to the files`,
  );
}

function policiesOf(
  { policy: { timeouts, retry, ipFilter }, websocketPaths }: IngressOptions,
  { path }: IngressPath,
): object {
  const ranges = ipFilter?.ranges.map(({ address, length }) => ({
    source: "Remote",
    cidr: `${address}/${length}`,
  }));
  return {
    [ipFilter?.action === "DENY" ? "ipDenyPolicy" : "ipAllowPolicy"]: ranges,
    enableWebsockets: websocketPaths.includes(path) || undefined,
    timeoutPolicy: unlessEmpty({ response: timeouts?.response && describeDuration(timeouts.response) }),
    retryPolicy: retry && {
      count: retry.count || -1,
      retryOn: retry.on,
      perTryTimeout: retry.perTryTimeout && describeDuration(retry.perTryTimeout),
    },
  };
}

/** Converts a v1beta1 Ingress, which Kubernetes served until 1.22, to v1. */
export function asV1(raw: Fields): Fields {
  const { backend, rules, ...spec } = fieldsOf(raw.spec);
  const ofBackend = (old: unknown): unknown => {
    const { serviceName: name, servicePort: port, ...rest } = fieldsOf(old);
    return name === undefined
      ? old
      : { ...rest, service: { name, port: typeof port === "string" ? { name: port } : { number: port } } };
  };
  const ofPath = (path: Fields): Fields => ({
    pathType: "ImplementationSpecific",
    ...path,
    backend: ofBackend(path.backend),
  });
  const ofRule = ({ http, ...rule }: Fields): Fields =>
    http ? { ...rule, http: { paths: itemsOf(fieldsOf(http).paths).map(fieldsOf).map(ofPath) } } : rule;
  const modernRules = itemsOf(rules).map(fieldsOf).map(ofRule);
  const modern = { ...spec, defaultBackend: ofBackend(backend), rules: modernRules };
  return JSON.parse(JSON.stringify({ ...raw, apiVersion: "networking.k8s.io/v1", spec: modern }));
}

/* Converts one Ingress's paths to HTTPProxy routes, with the parsers that `serve` uses. */
import { type Ingress, type IngressPath, objectKey, readIngress, type Service } from "../../api/index.ts";
import { type Fields, fieldsOf, itemsOf } from "../../api/lenient.ts";
import { defaultSettings, limitsIn } from "../../config/index.ts";
import { Findings } from "../../dag/findings.ts";
import { readAnnotations } from "../../dag/ingress/annotations.ts";
import type { IngressOptions } from "../../dag/ingress/parser.ts";
import { pathsOf, readMatch } from "../../dag/ingress/paths.ts";
import { ANNOTATIONS } from "../../dag/inputs/options.ts";
import { describeDuration } from "../../dag/limits.ts";
import { ANY_HOST, type FieldPath, type PathMatch, splitObjectId } from "../../model/index.ts";
import { annotationsOf, type Original, unlessEmpty } from "./converted.ts";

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
  /** It has an access control that an HTTPProxy cannot express, so its routes must answer 503. */
  readonly isHeld: boolean;
  /** Of equal matches the first wins. */
  readonly entries: readonly Entry[];
}

/** `services` are by `namespace/name`, and give the numbers of named ports. */
export function readPaths(original: Original, services: ReadonlyMap<string, Service>): ReadIngress {
  const { namespace } = splitObjectId(original.subject.id);
  const metadata = { ...fieldsOf(original.raw.metadata), namespace, annotations: annotationsOf(original) };
  const ingress = readIngress({ ...original.raw, metadata });
  const findings = new Findings(ANNOTATIONS);
  const context = { settings: defaultSettings, limits: limitsIn(defaultSettings.routing.limits, namespace) };
  const options = readAnnotations(ingress.metadata.annotations, context, findings);
  const entries = [...pathsOf(ingress)].flatMap(([host, at, path]) => {
    if (host === ANY_HOST)
      return original.warn(at, "is left out: an HTTPProxy needs a host", "keep an Ingress for it") ?? [];
    const match = readMatch(path, new Findings([...at, "path"], findings.problems));
    const service = serviceOf(path, (name) => services.get(objectKey(namespace, name)), original, at);
    return match && service
      ? { host, at, match, route: { services: [service], ...policiesOf(options, path) } }
      : [];
  });
  for (const { at, message } of findings.problems) original.warn(at, message);
  if (options.policy.ipFilter?.and)
    original.warn(
      ANNOTATIONS,
      "has several lists of source ranges, and a route takes one",
      "merge the lists",
    );
  const isHeld = Boolean(options.invalid || options.policy.ipFilter?.and);
  return { original, ingress, isHeld, plain: options.plainHttp, entries: entries.reverse() };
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

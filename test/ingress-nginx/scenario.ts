/* The format of answers.json, whose `about` describes it. The files in rows/ use it too. */
import type { KeyPair } from "../../src/pki/issue.ts";
import type { KubeObject } from "../cluster/api.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { Envoy } from "../cluster/envoy.ts";

/** null means absent, and "*" any value. */
export type Expected = string | number | boolean | null | RegExp;

export interface Answer {
  /** 0 if the connection or its handshake fails. */
  readonly status: number;
  readonly backend?: string | null;
  /** `method`, `path`, `bytes`, `httpVersion`, `sni`, `client`, and headers by name. */
  readonly backendSaw?: Record<string, Expected>;
  readonly authSaw?: Record<string, Expected>;
  readonly headers?: Record<string, Expected>;
  readonly location?: Expected;
  readonly cookie?: Expected;
  readonly samePod?: boolean;
  readonly certificate?: string;
  readonly body?: Expected;
}

export interface Request {
  readonly url: string;
  readonly method?: string;
  readonly headers?: Record<string, string>;
  /** An address in 10.244.0.0/16. */
  readonly from?: string;
  readonly bytes?: number;
  readonly chunked?: boolean;
  readonly sendCookie?: boolean;
  readonly times?: number;
  readonly atLeastOnce?: boolean;
  /** In place of the URL's host. The empty string sends none. */
  readonly sni?: string;
  /** One of the scenario's `certificates`. */
  readonly clientCertificate?: string;
  readonly answer: Answer;
}

export interface Service {
  readonly port?: number;
  readonly pods?: number;
  readonly status?: number;
  readonly statusFromHeader?: string;
  readonly headers?: Record<string, string | string[]>;
  /** With a name, it has that one of the scenario's `certificates`. */
  readonly tls?: boolean | string;
  readonly h2c?: boolean;
  readonly auth?: Record<string, { status: number; headers?: Record<string, string> }>;
}

export interface ScenarioIngress {
  readonly name: string;
  /** If not the scenario's. The scenario's Services are there too. */
  readonly namespace?: string;
  readonly annotations?: Record<string, string>;
  readonly spec: object;
}

/** Where a scenario runs. */
export interface Place {
  readonly cluster: Cluster;
  readonly namespace: string;
  readonly certificates: Record<string, KeyPair>;
  /** The requests that each Service has had, as `backendSaw` reads them. */
  readonly seen: Record<string, Record<string, unknown>[]>;
}

export interface Scenario {
  /** Also its namespace. Its hosts end in NAME.test. */
  readonly name: string;
  readonly what: string;
  readonly services?: Record<string, Service>;
  /** TLS Secrets, with their DNS names. Each also has the test CA as `ca.crt`. */
  readonly certificates?: Record<string, string[]>;
  readonly secrets?: Record<string, Record<string, string>>;
  readonly configMaps?: Record<string, Record<string, string>>;
  /** The oldest comes first. */
  readonly ingresses: readonly ScenarioIngress[];
  readonly requests: readonly Request[];
  /** By the Ingress's name: each must match one of its Events. */
  readonly events?: Record<string, readonly RegExp[]>;
  /** Further objects. It runs before the controller starts. */
  objects?(place: Place): KubeObject[] | Promise<KubeObject[]>;
  /** For what a request and its answer cannot say. It runs after the requests, for each Envoy. */
  check?(envoy: Envoy, place: Place): Promise<void>;
  /** It is not tried on the oldest Envoy. */
  readonly needsNewestEnvoy?: boolean;
}

interface IngressOptions {
  /** Without the prefix. */
  readonly annotations?: Record<string, string>;
  /** By path, the Service on port 80. A path that begins with = is Exact, and any other ImplementationSpecific. */
  readonly paths?: Record<string, string>;
  /** The Secret for the host. */
  readonly tls?: string;
  readonly namespace?: string;
  readonly spec?: object;
}

/** An Ingress of the class nginx, by default with `/` leading to the Service web. */
export function nginxIngress(
  name: string,
  host: string | undefined,
  options: IngressOptions = {},
): ScenarioIngress {
  const { annotations = {}, paths = { "/": "web" }, tls, namespace, spec } = options;
  const written = Object.entries(paths).map(([path, service]) => ({
    path: path.replace(/^=/, ""),
    pathType: path.startsWith("=") ? "Exact" : "ImplementationSpecific",
    backend: { service: { name: service, port: { number: 80 } } },
  }));
  return {
    name,
    namespace,
    annotations: Object.fromEntries(
      Object.entries(annotations).map(([key, value]) => [`nginx.ingress.kubernetes.io/${key}`, value]),
    ),
    spec: {
      ingressClassName: "nginx",
      ...(tls && { tls: [{ hosts: [host], secretName: tls }] }),
      rules: [{ host, http: { paths: written } }],
      ...spec,
    },
  };
}

export function ingressObject(
  { name, namespace, annotations, spec }: ScenarioIngress,
  ofScenario: string,
  metadata: object = {},
): KubeObject {
  return {
    apiVersion: "networking.k8s.io/v1",
    kind: "Ingress",
    metadata: { name, namespace: namespace ?? ofScenario, annotations, ...metadata },
    spec,
  };
}

/* What a run's name means. */

export const SHAPES = {
  plain: "hosts on plain HTTP, each with a Service",
  tls: "the same on HTTPS, with a certificate each",
  shared: "one host, and this many objects from 50 namespaces that each add a path to it",
  wide: "one HTTPProxy with this many routes",
  listenersets: "ListenerSets, each with a wildcard name, a certificate and an HTTPRoute",
  hostless: "named hosts, and a route with 128 matches and no host name",
} as const;

export interface Workload {
  readonly shape: keyof typeof SHAPES;
  readonly size: number;
  readonly api: "httpproxy" | "ingress" | "httproute";
  /** Whether Bulkhead has `listener.tls-shards`. The objects are the same. */
  readonly isSharded?: boolean;
}

const NAME = new RegExp(
  `^(${Object.keys(SHAPES).join("|")})-([1-9]\\d{2,})(?:-(httpproxy|ingress|httproute))?(-sharded)?$`,
);

/** The APIs that can say a shape, where not all can. The first is its default. */
const ONLY_BY = { wide: ["httpproxy"], listenersets: ["httproute"], hostless: ["httproute", "ingress"] };

export function workloadNamed(name: string): Workload | undefined {
  const [, shape, size, named, sharded] =
    NAME.exec(name.replace(/^httproute-(\d+)$/, "plain-$1-httproute")) ?? [];
  const api = named ?? ONLY_BY[shape]?.[0] ?? "httpproxy";
  if (!shape || ONLY_BY[shape]?.includes(api) === false) return undefined;
  return { shape, size: Number(size), api, isSharded: Boolean(sharded) } as Workload;
}

/** The same for runs that have the same objects. */
export function objectsKey({ shape, size, api }: Workload): string {
  return `${shape}-${size}-${api}`;
}

export function hasTls({ shape }: Workload): boolean {
  return shape === "tls" || shape === "listenersets";
}

/** Gateway API gives a team its own certificate through a ListenerSet, and Contour has none. */
export function suitsContour(workload: Workload): boolean {
  return workload.shape !== "hostless" && !(workload.api === "httproute" && hasTls(workload));
}

import { fieldsOf, integerOf, textOf } from "./lenient.ts";

export type Annotations = Readonly<Record<string, string>>;

/** The metadata that we read. It leaves out whatever changes on every write. */
export interface ObjectMeta {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly generation: number;
  /** RFC 3339 in UTC, so the older one sorts first. */
  readonly creationTimestamp: string;
  readonly annotations: Annotations;
}

const ANNOTATION_PREFIXES = [
  "projectcontour.io/",
  "bulkhead.dev/",
  "kubernetes.io/ingress.",
  "ingress.kubernetes.io/",
  "nginx.ingress.kubernetes.io/",
  "service.kubernetes.io/topology-",
];

export function objectKey(namespace: string, name: string): string {
  return `${namespace}/${name}`;
}

/** Takes the whole object, not its `metadata`. */
export function readMeta(raw: unknown): ObjectMeta {
  const metadata = fieldsOf(fieldsOf(raw).metadata);
  return {
    namespace: textOf(metadata.namespace) ?? "",
    name: textOf(metadata.name) ?? "",
    uid: textOf(metadata.uid) ?? "",
    generation: integerOf(metadata.generation) ?? 0,
    creationTimestamp: textOf(metadata.creationTimestamp) ?? "",
    annotations: readAnnotations(metadata.annotations),
  };
}

function readAnnotations(raw: unknown): Annotations {
  const annotations: Record<string, string> = {};
  for (const [name, value] of Object.entries(fieldsOf(raw))) {
    const isOurs = ANNOTATION_PREFIXES.some((prefix) => name.startsWith(prefix));
    if (isOurs && typeof value === "string") annotations[name] = value;
  }
  return annotations;
}

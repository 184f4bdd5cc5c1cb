import { type Fields, fieldsOf, integerOf, itemsOf, textOf } from "./lenient.ts";
import { type ObjectMeta, readMeta } from "./meta.ts";

/** A backend that is a Service. Any other backend is read as undefined. */
export type IngressBackend = { readonly name: string; readonly port: number | string } | undefined;

export interface IngressPath {
  readonly path: string;
  readonly pathType: string;
  readonly backend: IngressBackend;
}

export interface Ingress {
  readonly metadata: ObjectMeta;
  readonly className: string | undefined;
  readonly defaultPath: IngressPath | undefined;
  readonly rules: readonly { readonly host: string | undefined; readonly paths: readonly IngressPath[] }[];
  readonly tls: readonly { readonly hosts: readonly string[]; readonly secretName: string | undefined }[];
}

export function readIngress(raw: unknown): Ingress {
  const spec = fieldsOf(fieldsOf(raw).spec);
  return {
    metadata: readMeta(raw),
    className: textOf(spec.ingressClassName),
    defaultPath: spec.defaultBackend ? readPath({ backend: spec.defaultBackend }) : undefined,
    rules: itemsOf(spec.rules)
      .map(fieldsOf)
      .map(({ host, http }) => ({
        host: textOf(host),
        paths: itemsOf(fieldsOf(http).paths).map(fieldsOf).map(readPath),
      })),
    tls: itemsOf(spec.tls)
      .map(fieldsOf)
      .map(({ hosts, secretName }) => ({
        hosts: itemsOf(hosts).flatMap((host) => textOf(host) ?? []),
        secretName: textOf(secretName),
      })),
  };
}

function readPath({ path, pathType, backend }: Fields): IngressPath {
  const service = fieldsOf(fieldsOf(backend).service);
  const [name, port] = [textOf(service.name), fieldsOf(service.port)];
  return {
    path: textOf(path) ?? "/",
    pathType: textOf(pathType) ?? "ImplementationSpecific",
    backend:
      name === undefined ? undefined : { name, port: textOf(port.name) ?? integerOf(port.number) ?? 0 },
  };
}

/** Returns an IngressClass's `spec.controller`. */
export function readIngressClass(raw: unknown): string {
  return textOf(fieldsOf(fieldsOf(raw).spec).controller) ?? "";
}

/* Finds an object's references by their field names. Used only to report what is missing from the files. */
import { type Fields, fieldsOf, GATEWAY_GROUP, isFields, readMeta, textOf } from "../../api/index.ts";
import { didYouMean } from "../../config/nearest.ts";
import { referencesOf as namedByAnnotations } from "../../dag/ingress/nginx/table.ts";
import { secretReference } from "../../dag/ingress/tls.ts";
import { ANNOTATIONS } from "../../dag/inputs/options.ts";
import { secretKey } from "../../dag/refs/secrets.ts";
import { type FieldPath, type ObjectId, objectId, splitObjectId } from "../../model/index.ts";
import type { Admitted } from "../admission/index.ts";

export interface Reference<From = Admitted> {
  readonly from: From;
  readonly at: FieldPath;
  readonly target: ObjectId;
  /** The whole reference, if it is more than a name. */
  readonly written: Fields;
}

const REFERRERS =
  /^(HTTPProxy|ExtensionService|Ingress|Gateway.*|ListenerSet|.*Route|BackendTLSPolicy|RoutePolicy)$/;
const SECRET_FIELD = /^secretName$|Secret$/;

/** The kind that each field refers to if the reference has no `kind`. */
const DEFAULT_KINDS = new Map(
  Object.entries({
    Service: "services service backendRefs backendRef targetRefs",
    Secret: "certificateRefs clientCertificateRef caCertificateRefs",
    ConfigMap: "configMap",
    HTTPProxy: "includes include from",
    Gateway: "parentRefs parentRef",
    ExtensionService: "extensionRef",
    GatewayParameters: "parametersRef",
  }).flatMap(([kind, fields]) => fields.split(" ").map((field) => [field, kind] as const)),
);

const GROUPS: Readonly<Record<string, string>> = {
  Service: "",
  Secret: "",
  ConfigMap: "",
  Gateway: GATEWAY_GROUP,
  ListenerSet: GATEWAY_GROUP,
  HTTPRoute: GATEWAY_GROUP,
  GRPCRoute: GATEWAY_GROUP,
  Ingress: "networking.k8s.io",
  HTTPProxy: "projectcontour.io",
  GatewayParameters: "bulkhead.dev",
  RoutePolicy: "bulkhead.dev",
};

type Referrer = Pick<Admitted, "id" | "kind" | "stored">;

export function referencesOf<From extends Referrer>(from: From): Reference<From>[] {
  const found: Reference<From>[] = [];
  const visit = (value: unknown, at: FieldPath, field: string): void => {
    const target = targetOf(value, field, from);
    if (target) found.push({ from, at, target, written: fieldsOf(value) });
    if (Array.isArray(value)) for (const [index, item] of value.entries()) visit(item, [...at, index], field);
    else if (isFields(value))
      for (const [name, member] of Object.entries(value)) visit(member, [...at, name], name);
  };
  if (REFERRERS.test(from.kind)) visit(from.stored.spec, ["spec"], "spec");
  return from.kind === "Ingress" ? [...found, ...secretsInAnnotations(from)] : found;
}

function secretsInAnnotations<From extends Referrer>(from: From): Reference<From>[] {
  const metadata = { ...readMeta(from.stored), namespace: splitObjectId(from.id).namespace };
  const named = namedByAnnotations(metadata);
  return Object.entries(metadata.annotations).flatMap(([name, value = ""]) => {
    const key = secretKey(value.trim(), metadata.namespace);
    const isSecret = name.endsWith("-secret") && named.includes(key);
    return isSecret ? { from, at: [...ANNOTATIONS, name], target: `Secret/${key}`, written: {} } : [];
  });
}

function targetOf(value: unknown, field: string, from: Referrer): ObjectId | undefined {
  const { id, kind: owner, stored } = from;
  const text = textOf(value);
  if (text && field === "gatewayClassName") return objectId("GatewayClass", "", text);
  if (text && SECRET_FIELD.test(field)) {
    const reference = owner === "Ingress" ? secretReference(text, readMeta(stored)) : text;
    return `Secret/${secretKey(reference, splitObjectId(id).namespace)}`;
  }
  const { group, kind = DEFAULT_KINDS.get(field), name, namespace } = fieldsOf(value);
  if (!DEFAULT_KINDS.has(field) || !textOf(name)) return undefined;
  if (group !== undefined && GROUPS[String(kind)] !== group) return undefined;
  return objectId(String(kind), textOf(namespace) ?? splitObjectId(id).namespace, String(name));
}

/** Suggests the object that a dangling reference was meant to name. */
export class Names {
  private readonly byScope = new Map<string, string[]>();
  private readonly namespaces = new Map<string, string>();

  constructor(ids: Iterable<ObjectId>) {
    for (const { kind, namespace, name } of [...ids].map(splitObjectId)) {
      const names = this.byScope.get(`${kind}/${namespace}`) ?? [];
      names.push(name);
      this.byScope.set(`${kind}/${namespace}`, names);
      this.namespaces.set(`${kind}/${name}`, namespace);
    }
  }

  suggest(target: ObjectId): string | undefined {
    const { kind, namespace, name } = splitObjectId(target);
    const elsewhere = this.namespaces.get(`${kind}/${name}`);
    return (
      didYouMean(name, this.byScope.get(`${kind}/${namespace}`) ?? []) ??
      (elsewhere && `one of that name is in namespace ${elsewhere}`)
    );
  }
}

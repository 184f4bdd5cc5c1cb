/* Does offline what the API server does: each manifest is refused, or stored with its defaults. */
import { dequal } from "dequal";
import { type Fields, fieldsOf, isFields, textOf } from "../../api/lenient.ts";
import { everyKind } from "../../dag/index.ts";
import { type FieldPath, objectId, splitObjectId } from "../../model/index.ts";
import { type Finding, findingOn, type Remark, type Subject } from "../finding.ts";
import type { Manifest } from "../manifests/index.ts";
import { unrendered } from "../manifests/syntax.ts";
import { schemaOf } from "./kinds.ts";
import { recognise, splitApiVersion } from "./recognise.ts";
import { type FieldError, validate } from "./validate.ts";

export interface Admitted extends Subject {
  readonly kind: string;
  /** The object as the API server would store it, without generated fields such as `uid`. */
  readonly stored: Fields;
  /** The fields for which the API server would refuse the object. */
  readonly refusals: readonly FieldPath[];
}

export interface Admission {
  readonly objects: Admitted[];
  readonly findings: Finding[];
}

export const NAME_LABEL = "kubernetes.io/metadata.name";
const CLUSTER_WIDE = everyKind.flatMap(({ type, isClusterWide }) => (isClusterWide ? type.kind : []));

/** `namespace` is the default. Of two objects with the same name the later replaces the earlier, as in `kubectl apply`. */
export function admit(manifests: readonly Manifest[], namespace: string): Admission {
  const objects = new Map<string, Admitted>();
  const findings = manifests.flatMap((manifest) => {
    const subject = subjectOf(manifest, namespace);
    const { raw } = manifest;
    const type = recognise(String(raw.apiVersion), String(raw.kind));
    if (!type) return [];
    if ("message" in type) return findingOf(subject, type);

    const errors: FieldError[] = [];
    const stored = fieldsOf(
      validate(raw, schemaOf(type.kind, splitApiVersion(String(raw.apiVersion)).version), [], errors),
    );
    const refusals = errors.flatMap(({ at, isPruned }) => (isPruned ? [] : [at]));
    const earlier = objects.get(subject.id);
    objects.set(subject.id, { ...subject, kind: type.kind, stored: completed(stored, subject), refusals });
    const templates = templatesIn(stored.spec, ["spec"]).filter(
      (at) => !refusals.some((refused) => dequal(refused, at)),
    );
    return [
      ...errors.map((error) => findingOf(subject, error)),
      ...templates.map((at) => findingOn(subject, at, UNRENDERED)),
      ...(earlier ? [repeated(subject, earlier)] : []),
    ];
  });
  return { objects: [...objects.values()], findings };
}

export function subjectOf({ raw, locate }: Manifest, defaultNamespace: string): Subject {
  const { name, namespace } = fieldsOf(raw.metadata);
  const kind = String(raw.kind);
  const scope = CLUSTER_WIDE.includes(kind) ? "" : (textOf(namespace) ?? defaultNamespace);
  return { id: objectId(kind, scope, textOf(name) ?? "(unnamed)"), locate };
}

function findingOf(subject: Subject, { at, message, suggestion, isPruned }: FieldError): Finding {
  const consequence = isPruned
    ? {
        code: "APIServer/UnknownField",
        cost: "kubectl refuses the object, and other tools apply it without this field",
      }
    : { code: "APIServer/Refused", cost: "the API server refuses the whole object" };
  return findingOn(subject, at, { severity: "error", ...consequence, message, suggestion });
}

function repeated(subject: Subject, earlier: Subject): Finding {
  const { file, line } = earlier.locate?.([]) ?? {};
  return findingOn(subject, ["metadata", "name"], {
    severity: "warning",
    code: "File/DuplicateObject",
    message: `is also written at ${file}:${line}`,
    cost: "this one replaces the other",
  });
}

function completed({ stringData, status: _ignored, ...stored }: Fields, { id }: Subject): Fields {
  const { kind, namespace, name } = splitObjectId(id);
  const metadata = fieldsOf(stored.metadata);
  const labels =
    kind === "Namespace" ? { ...fieldsOf(metadata.labels), [NAME_LABEL]: name } : metadata.labels;
  const encoded = Object.entries(fieldsOf(stringData)).map(([key, text]) => [
    key,
    Buffer.from(String(text)).toString("base64"),
  ]);
  return {
    ...stored,
    metadata: { ...metadata, namespace, name, labels },
    ...(encoded.length > 0 && { data: { ...fieldsOf(stored.data), ...Object.fromEntries(encoded) } }),
  };
}

const UNRENDERED: Remark = {
  severity: "error",
  code: "File/UnrenderedTemplate",
  message: unrendered(0).message,
};

/** Finds quoted templates, which are valid YAML. It looks only for Helm's keywords, since other braces may be intended. */
function templatesIn(value: unknown, at: FieldPath): FieldPath[] {
  if (typeof value === "string")
    return /\{\{-?\s*(\$?\.(Values|Release|Chart)\.|(include|template|tpl) )/.test(value) ? [at] : [];
  if (Array.isArray(value)) return value.flatMap((item, index) => templatesIn(item, [...at, index]));
  return isFields(value)
    ? Object.entries(value).flatMap(([name, member]) => templatesIn(member, [...at, name]))
    : [];
}

export function isStored({ refusals }: Admitted): boolean {
  return refusals.length === 0;
}

import { type Fields, fieldsOf } from "../../api/lenient.ts";
import { type FieldPath, splitObjectId } from "../../model/index.ts";
import { type Finding, findingOn, type Subject } from "../finding.ts";

/** An object to be converted. It collects what could not be carried over. */
export class Original {
  readonly findings: Finding[] = [];

  constructor(
    readonly subject: Subject,
    readonly raw: Fields,
  ) {}

  /** Returns `undefined`, so that a conversion can warn and leave something out in one statement. */
  warn(at: FieldPath, message: string, suggestion?: string): undefined {
    const code = "Migration/NotCarriedOver";
    this.findings.push(findingOn(this.subject, at, { severity: "warning", code, message, suggestion }));
    return undefined;
  }
}

/** A new object, and the objects that it was converted from. */
export interface Converted {
  readonly object: Fields;
  readonly originals: readonly Original[];
}

/** Annotations that record how the old object was applied. */
const BOOKKEEPING = /^(kubectl\.kubernetes\.io|meta\.helm\.sh)\//;

/** The new object with the name and annotations of its one original. */
export function convertedFrom(original: Original, kind: string, spec: object): Converted {
  return converted(kind, splitObjectId(original.subject.id).name, spec, [original], annotationsOf(original));
}

export function converted(
  kind: string,
  name: string,
  spec: object,
  originals: readonly Original[],
  annotations: Fields,
): Converted {
  const all = originals.map(({ raw }) => fieldsOf(raw.metadata));
  const labels = Object.assign({}, ...all.map((metadata) => metadata.labels).reverse());
  const kept = Object.fromEntries(Object.entries(annotations).filter(([key]) => !BOOKKEEPING.test(key)));
  const { namespace } = all[0] ?? {};
  const metadata = { name, namespace, labels: unlessEmpty(labels), annotations: unlessEmpty(kept) };
  return { object: { apiVersion: "projectcontour.io/v1", kind, metadata, spec }, originals };
}

export function unlessEmpty<Value extends object>(value: Value): Value | undefined {
  return Object.values(value).some((member) => member !== undefined) ? value : undefined;
}

const OLD_PREFIX = "contour.heptio.com/";

/** The object's annotations, with Contour's old prefix replaced by its current one. */
export function annotationsOf({ raw }: Original): Fields {
  const entries = Object.entries(fieldsOf(fieldsOf(raw.metadata).annotations));
  return Object.fromEntries(
    entries.map(([key, value]) => [key.replace(OLD_PREFIX, "projectcontour.io/"), value]),
  );
}

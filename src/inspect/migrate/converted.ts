import { type Fields, fieldsOf, objectKey, readMeta } from "../../api/index.ts";
import { ANNOTATIONS } from "../../dag/inputs/options.ts";
import { type FieldPath, splitObjectId } from "../../model/index.ts";
import { type Finding, findingOn, type Subject } from "../finding.ts";
import type { Manifest } from "../manifests/index.ts";

/** An object to be converted. It collects what could not be carried over. */
export class Original {
  readonly findings: Finding[] = [];
  /** The names of the RoutePolicies among the files that target it. */
  readonly routePolicies: string[] = [];
  private readonly reported = new Set<string>();

  constructor(
    readonly subject: Subject,
    readonly raw: Fields,
  ) {}

  /** Returns `undefined`, so that a conversion can warn and leave something out in one statement. */
  warn(at: FieldPath, message: string, suggestion?: string): undefined {
    return this.report("warning", at, message, suggestion);
  }

  /** For a loss that changes which requests are served, or where they go. The command then exits with 1. */
  fail(at: FieldPath, message: string, suggestion?: string): undefined {
    return this.report("error", at, message, suggestion);
  }

  private report(
    severity: Finding["severity"],
    at: FieldPath,
    message: string,
    suggestion?: string,
  ): undefined {
    const key = JSON.stringify([at, message]);
    const code = "Migration/NotCarriedOver";
    if (!this.reported.has(key))
      this.findings.push(findingOn(this.subject, at, { severity, code, message, suggestion }));
    this.reported.add(key);
    return undefined;
  }
}

/** A new object, and the objects that it was converted from. */
export interface Converted {
  readonly object: Fields;
  readonly originals: readonly Original[];
}

/** Annotations that record how the old object was applied, and its status. */
const BOOKKEEPING = /^(kubectl\.kubernetes\.io|meta\.helm\.sh|status\.bulkhead\.dev)\//;

/** The new object with the name and annotations of its one original. */
export function convertedFrom(original: Original, kind: string, spec: object): Converted {
  return converted(
    contourType(kind),
    splitObjectId(original.subject.id).name,
    spec,
    [original],
    annotationsOf(original),
  );
}

export function contourType(kind: string): Fields {
  return { apiVersion: "projectcontour.io/v1", kind };
}

/** `type` has the `apiVersion` and the `kind`. */
export function converted(
  type: Fields,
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
  return { object: { ...type, metadata, spec }, originals };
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

const INGRESS_ONLY = /^(projectcontour\.io\/|(nginx\.)?ingress\.kubernetes\.io\/|kubernetes\.io\/ingress\.)/;
const FOR_CERT_MANAGER = /^((acme\.)?cert-manager\.io\/|kubernetes\.io\/tls-acme$)/;

/** Those of some Ingresses that still mean something on another kind. */
export function keptAnnotations(originals: readonly Original[]): Fields {
  const all = originals.toReversed().flatMap((original) => Object.entries(annotationsOf(original)));
  return Object.fromEntries(all.filter(([key]) => !INGRESS_ONLY.test(key) && !FOR_CERT_MANAGER.test(key)));
}

/** `newKind` is in the plural. */
export function warnOfCertManager(original: Original, newKind: string): void {
  for (const name of Object.keys(annotationsOf(original)).filter((key) => FOR_CERT_MANAGER.test(key)))
    original.warn(
      [...ANNOTATIONS, name],
      `is left out: cert-manager does not watch ${newKind}, so the certificate would not be renewed`,
      "write a Certificate",
    );
}

const LONGEST_STEM = 240;

/** The wanted name, followed by a number if it is in use. `usedNames` has each as `namespace/name`, and gets the new one. */
export function unusedName(wanted: string, namespace: string, usedNames: Set<string>): string {
  const stem = wanted.slice(0, LONGEST_STEM).replace(/[-.]+$/, "");
  let name = stem;
  for (let suffix = 2; usedNames.has(`${namespace}/${name}`); suffix++) name = `${stem}-${suffix}`;
  usedNames.add(`${namespace}/${name}`);
  return name;
}

export function keyOf(raw: Fields): string {
  const { namespace, name } = readMeta(raw);
  return objectKey(namespace || "default", name);
}

/** A new object, as if it had been printed and read again. */
export function asManifest(object: Fields): Manifest {
  return { raw: JSON.parse(JSON.stringify(object)), locate: () => ({ file: "", line: 0, column: 0 }) };
}

/* HTTPProxies for IngressRoutes and Ingresses, or Gateway API's objects for Ingresses. */
import { Document } from "yaml";
import { z } from "zod";
import { type Fields, fieldsOf, readMeta, readRoutePolicy, readService, textOf } from "../../api/index.ts";
import { defaultSettings, type Settings } from "../../config/index.ts";
import { classOf } from "../../dag/inputs/classes.ts";
import { objectId } from "../../model/index.ts";
import { subjectOf } from "../admission/index.ts";
import { asWholeObject, schemaOf } from "../admission/kinds.ts";
import { HEPTIO_GROUP, splitApiVersion } from "../admission/recognise.ts";
import { object, type Schema } from "../admission/schema.ts";
import { type FieldError, validate } from "../admission/validate.ts";
import { checkFiles } from "../check/index.ts";
import { statement } from "../check/print.ts";
import { type Finding, findingOn, inOrder, nameOf } from "../finding.ts";
import type { Manifest, Reading } from "../manifests/index.ts";
import { asManifest, type Converted, convertedFrom, keyOf, Original } from "./converted.ts";
import { toGatewayApi } from "./gateway-api/index.ts";
import { asV1, readPaths } from "./ingress-paths.ts";
import { ingressRouteSpec } from "./ingress-route-schema.ts";
import { fromIngressRoutes } from "./ingress-routes.ts";
import { fromIngresses } from "./ingresses.ts";

export interface Migration {
  readonly yaml: string;
  readonly findings: readonly Finding[];
}

export interface MigrateOptions {
  readonly to?: "httpproxy" | "gateway-api";
  /** Those of the controller that serves the Ingresses. */
  readonly settings?: Settings;
  /** The new Gateway's `namespace/name`. */
  readonly gateway?: string | undefined;
  readonly gatewayClass?: string;
}

export function migrate(
  { manifests, findings: ofFiles }: Reading,
  namespace: string | undefined,
  { to, settings = defaultSettings, gateway, gatewayClass = "bulkhead" }: MigrateOptions = {},
): Migration {
  const placed = manifests.map((manifest) => inNamespace(manifest, namespace));
  const findings = [...ofFiles];
  const read = placed.flatMap((manifest) => readOriginal(manifest, findings) ?? []);
  const originals = [...new Map(read.map((one) => [one.subject.id, one])).values()];
  noteRoutePolicies(originals, placed);
  const results =
    to === "gateway-api"
      ? toGatewayApi(onlyIngresses(originals), placed, { settings, gateway, gatewayClass })
      : toHttpProxies(originals, placed, settings);
  findings.push(...originals.flatMap((original) => original.findings));
  if (originals.length === 0 && findings.length === 0)
    findings.push({
      severity: "warning",
      code: "Migration/NothingFound",
      message: "the files contain no IngressRoute and no Ingress",
    });
  return { yaml: printAll(results), findings: inOrder(findings) };
}

function inNamespace({ raw, locate }: Manifest, namespace: string | undefined): Manifest {
  const metadata = fieldsOf(raw.metadata);
  return {
    locate,
    raw: namespace && !metadata.namespace ? { ...raw, metadata: { ...metadata, namespace } } : raw,
  };
}

const HEPTIO_SCHEMAS = new Map([
  [
    "IngressRoute",
    asWholeObject("IngressRoute", object({ "spec!": z.toJSONSchema(ingressRouteSpec) as Schema })),
  ],
  ["TLSCertificateDelegation", schemaOf("TLSCertificateDelegation", "v1")],
]);

/** Returns undefined for any other kind, and for an object that fails its schema. */
function readOriginal(manifest: Manifest, findings: Finding[]): Original | undefined {
  const { group, version } = splitApiVersion(String(manifest.raw.apiVersion));
  const isIngress = manifest.raw.kind === "Ingress" && ["networking.k8s.io", "extensions"].includes(group);
  const schema = isIngress
    ? schemaOf("Ingress", "v1")
    : group === HEPTIO_GROUP && HEPTIO_SCHEMAS.get(String(manifest.raw.kind));
  if (!schema) return undefined;
  const errors: FieldError[] = [];
  const raw = fieldsOf(
    validate(isIngress && version !== "v1" ? asV1(manifest.raw) : manifest.raw, schema, [], errors),
  );
  const original = new Original(subjectOf(manifest, "default"), raw);
  for (const { at, message, suggestion, isPruned } of errors) {
    const refusal = { code: "APIServer/Refused", message, suggestion, cost: "the object is not converted" };
    if (isPruned) original.warn(at, `${message}, and is left out`, suggestion);
    else findings.push(findingOn(original.subject, at, { severity: "error", ...refusal }));
  }
  return errors.every(({ isPruned }) => isPruned) ? original : undefined;
}

function noteRoutePolicies(originals: readonly Original[], manifests: readonly Manifest[]): void {
  const byId = new Map(originals.map((original) => [original.subject.id, original]));
  for (const { raw } of manifests.filter((one) => one.raw.kind === "RoutePolicy")) {
    const { metadata, spec } = readRoutePolicy(raw);
    for (const { kind, name } of spec.targetRefs ?? [])
      byId.get(objectId(kind, metadata.namespace || "default", name))?.routePolicies.push(metadata.name);
  }
}

function onlyIngresses(originals: readonly Original[]): Original[] {
  return originals.filter(
    (original) =>
      original.raw.kind === "Ingress" ||
      original.fail([], "is not converted: only an Ingress becomes an HTTPRoute"),
  );
}

function toHttpProxies(
  originals: readonly Original[],
  manifests: readonly Manifest[],
  settings: Settings,
): Converted[] {
  const ofKind = (kind: string): Original[] => originals.filter(({ raw }) => raw.kind === kind);
  const given = (kind: string): Fields[] => manifests.flatMap(({ raw }) => (raw.kind === kind ? [raw] : []));
  const proxies = fromIngressRoutes(
    ofKind("IngressRoute").map((original) => ({ original, spec: ingressRouteSpec.parse(original.raw.spec) })),
  );
  const usedNames = new Set([...given("HTTPProxy"), ...proxies.map((result) => result.object)].map(keyOf));
  const services = new Map(given("Service").map((raw) => [keyOf(raw), readService(raw)]));
  const delegations = ofKind("TLSCertificateDelegation").map((original) =>
    convertedFrom(original, "TLSCertificateDelegation", fieldsOf(original.raw.spec)),
  );
  const ingresses = ofKind("Ingress").map((original) => readPaths(original, services, settings));
  const results = [...proxies, ...fromIngresses(ingresses, usedNames), ...delegations];
  warnOfErrors(results);
  return results;
}

/** Runs `check` on the new objects, whatever their class, and turns its errors into warnings on the originals. */
function warnOfErrors(results: readonly Converted[]): void {
  const manifests = results.map(({ object }) => asManifest(object));
  const classes = manifests.map(({ raw }) =>
    classOf(readMeta(raw), textOf(fieldsOf(raw.spec).ingressClassName)),
  );
  const routing = { ...defaultSettings.routing, ingressClasses: [...new Set(classes)] };
  const settings = { ...defaultSettings, routing };
  const byName = new Map(
    results.map((result) => [nameOf(`${result.object.kind}/${keyOf(result.object)}`), result]),
  );
  const { findings } = checkFiles({ manifests, findings: [] }, { settings, namespace: undefined }, false);
  for (const { severity, object: name = "", field, message } of findings) {
    if (severity === "error")
      byName.get(name)?.originals[0]?.warn([], `becomes ${name}, which has an error at ${field}: ${message}`);
  }
}

/** Repeats an original's findings as comments above the first object that it became. */
function printAll(results: readonly Converted[]): string {
  const commented = new Set<Original>();
  const isNew = (original: Original): boolean => !commented.has(original) && Boolean(commented.add(original));
  return results
    .map(({ object, originals }) => print({ object, originals: originals.filter(isNew) }))
    .join("");
}

/** YAML 1.1 quotes strings such as `yes`, which kubectl would misread. */
function print({ object: content, originals }: Converted): string {
  const document = new Document(content, { version: "1.1", aliasDuplicateObjects: false });
  const comments = originals.flatMap(({ findings }) => findings).map((one) => `# ${statement(one)}\n`);
  return `---\n${comments.join("")}${document.toString({ directives: false, lineWidth: 0 })}`;
}

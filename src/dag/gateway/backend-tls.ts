import { type BackendTlsPolicySpec, objectKey, type Specified } from "../../api/index.ts";
import type { Graph, Reader, Source, Table } from "../../incremental/index.ts";
import {
  error,
  isError,
  type ObjectRef,
  type PolicyReport,
  type Problem,
  quote,
  refOf,
  SYSTEM_CA,
  type UpstreamTls,
  warning,
} from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { ageOf, oldest } from "../hosts/age.ts";
import { joinAuthorities } from "../refs/secrets.ts";
import type { Context, Scene } from "./context.ts";
import { describeKind, resolveAuthorities } from "./references.ts";

type Target = BackendTlsPolicySpec["targetRefs"][number];

interface Policy {
  readonly object: ObjectRef;
  readonly age: string;
  readonly targets: readonly Target[];
  /** Absent if it cannot be used. */
  readonly tls: UpstreamTls | undefined;
  readonly refusals: readonly Problem[];
  readonly problems: readonly Problem[];
}

/** The policy that holds for a port of a Service. Without `tls` it cannot be met. */
export interface Ruling {
  readonly policy: string;
  readonly tls: UpstreamTls | undefined;
}

export interface BackendTls {
  rulingOn(read: Reader, service: string, portName: string): Ruling | undefined;
  /** `gatewaysUsing` is by a Service's `namespace/name`. */
  defineReports(gatewaysUsing: Source<readonly string[]>): Table<PolicyReport>;
}

export function defineBackendTls(graph: Graph, scene: Scene): BackendTls {
  const policies = graph.map(scene.inputs.backendTlsPolicies, (read, policy) =>
    readPolicy(policy, { ...scene, read, object: refOf("BackendTLSPolicy", policy.metadata) }),
  );
  const rivals = graph.group(policies, (policy) =>
    policy.targets.filter(isService).map((target) => [targetKey(policy, target), policy] as const),
  );
  const rulings = graph.map(rivals, (_read, all): Ruling | undefined => {
    const winner = oldest(all);
    return winner && { policy: winner.object.name, tls: winner.tls };
  });
  return {
    rulingOn: (read, service, portName) =>
      read(rulings, `${service}/${portName}`) ?? read(rulings, `${service}/`),
    defineReports: (gatewaysUsing) =>
      graph.map(policies, (read, policy) => {
        const { object, targets } = policy;
        const gateways = targets
          .filter(isService)
          .flatMap(({ name }) => read(gatewaysUsing, objectKey(object.namespace, name)) ?? []);
        const misses = targets.flatMap(
          (target, index) => missOf(policy, target, index, { ...scene, read, object }, rulings) ?? [],
        );
        // It is accepted as long as it holds somewhere.
        const missesAll = misses.length === targets.length;
        const told = missesAll ? misses : misses.map(({ code, at, message }) => warning(code, at, message));
        const refusals = [...told.filter(isError), ...policy.refusals];
        return {
          object,
          gateways: [...new Set(gateways)].sort(),
          refusals,
          problems: [...told, ...policy.problems],
        };
      }),
  };
}

function isService({ group, kind }: Target): boolean {
  return group === "" && kind === "Service";
}

function targetKey({ object }: Policy, { name, sectionName = "" }: Target): string {
  return `${objectKey(object.namespace, name)}/${sectionName}`;
}

/** Why the policy does nothing for one of its targets. */
function missOf(
  policy: Policy,
  target: Target,
  index: number,
  { read, inputs, object }: Context,
  rulings: Source<Ruling>,
): Problem | undefined {
  const at = ["spec", "targetRefs", index];
  if (!isService(target))
    return error(
      "GatewayError/UnsupportedValue",
      at,
      `${describeKind(target)} is not supported; only Service is`,
    );
  const ports = read(inputs.services, objectKey(object.namespace, target.name))?.ports;
  if (!ports?.some(({ name }) => !target.sectionName || name === target.sectionName)) {
    const lack = ports ? `has no port named ${quote(target.sectionName ?? "")}` : "does not exist";
    return error("GatewayError/TargetNotFound", at, `Service ${quote(target.name)} ${lack}`);
  }
  const holder = read(rulings, targetKey(policy, target))?.policy;
  return holder === object.name
    ? undefined
    : error("GatewayError/Conflicted", at, `the older BackendTLSPolicy ${holder} has the same target`);
}

function readPolicy({ metadata, spec }: Specified<BackendTlsPolicySpec>, context: Context): Policy {
  const [refusals, findings] = [new Findings(["spec", "validation"]), new Findings(["spec", "validation"])];
  const { hostname, subjectAltNames: names } = spec.validation;
  const authority = readAuthority(spec, context, findings, refusals);
  const subjectNames = names.length > 0 ? names.flatMap((name) => name.hostname ?? []) : [hostname];
  const subjectUris = names.flatMap((name) => name.uri ?? []);
  if (subjectNames.length + subjectUris.length === 0)
    refusals.at("subjectAltNames").error("GatewayError/UnsupportedValue", "has no host name and no URI");
  const idle = new Findings(["spec", "options"], findings.problems);
  if (Object.keys(spec.options ?? {}).length > 0) idle.warn("TLSError/IgnoredField", "has no effect");
  return {
    object: context.object,
    age: ageOf(metadata),
    targets: spec.targetRefs,
    tls:
      authority && !refusals.hasError
        ? { sni: hostname, validation: { ca: authority, subjectNames, subjectUris } }
        : undefined,
    refusals: refusals.problems,
    problems: [...refusals.problems, ...findings.problems],
  };
}

function readAuthority(
  { validation }: BackendTlsPolicySpec,
  context: Context,
  findings: Findings,
  refusals: Findings,
): string | undefined {
  const { wellKnownCACertificates: wellKnown, caCertificateRefs } = validation;
  if (wellKnown === "System") return SYSTEM_CA;
  if (wellKnown)
    return refusals
      .at("wellKnownCACertificates")
      .error("GatewayError/UnsupportedValue", `${quote(wellKnown)} is not supported; only System is`);
  const keys = resolveAuthorities(caCertificateRefs, "GatewayError/InvalidKind", context, findings);
  if (keys.length > 0) return joinAuthorities(keys);
  return refusals
    .at("caCertificateRefs")
    .error(
      "GatewayError/NoValidCACertificate",
      "has no authority that can be used, so its backends get no requests",
    );
}

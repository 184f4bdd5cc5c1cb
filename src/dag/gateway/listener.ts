/* Compiles one listener alone, before it is checked for conflicts. */
import { GATEWAY_GROUP, type ListenerSpec, type NamespaceChoice, type RouteKind } from "../../api/index.ts";
import {
  ANY_HOST,
  type FieldPath,
  isError,
  type ObjectRef,
  type Problem,
  quote,
  type Termination,
} from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { resolveKeyPair } from "../refs/certificate-refs.ts";
import { describeKind } from "../refs/reference-grants.ts";
import { checkNamespaceSelector } from "./allowed-namespaces.ts";
import type { GatewayContext } from "./context.ts";
import type { FrontendTls } from "./frontend-tls.ts";
import { checkGrpcListener } from "./grpc-support.ts";

export type Protocol = "HTTP" | "HTTPS" | "TLS" | "TCP" | "UDP";

const kindsByProtocol = new Map<string, readonly RouteKind[]>([
  ["HTTP", ["HTTPRoute", "GRPCRoute"]],
  ["HTTPS", ["HTTPRoute", "GRPCRoute"]],
  ["TLS", ["TLSRoute"]],
  ["TCP", ["TCPRoute"]],
  ["UDP", ["UDPRoute"]],
]);

export interface CompiledListener {
  /** The Gateway or the ListenerSet. */
  readonly owner: ObjectRef;
  readonly at: FieldPath;
  readonly name: string;
  /** Undefined if the protocol is not supported. */
  readonly protocol: Protocol | undefined;
  readonly port: number;
  readonly hostname: string;
  readonly kinds: readonly RouteKind[];
  readonly namespaces: NamespaceChoice;
  readonly terminates: boolean;
  readonly termination: Termination | undefined;
  readonly notAccepted: readonly Problem[];
  /** Includes the notAccepted. */
  readonly problems: readonly Problem[];
}

export function readListeners(
  specs: readonly ListenerSpec[],
  frontend: FrontendTls,
  context: GatewayContext,
): CompiledListener[] {
  return specs.map((spec, index) => readListener(spec, ["spec", "listeners", index], frontend, context));
}

export function isServing({ notAccepted, terminates, termination }: CompiledListener): boolean {
  return notAccepted.length === 0 && (!terminates || termination !== undefined);
}

function readListener(
  spec: ListenerSpec,
  at: FieldPath,
  frontend: FrontendTls,
  context: GatewayContext,
): CompiledListener {
  const [notAccepted, findings] = [new Findings(at), new Findings(at)];
  const protocol = kindsByProtocol.has(spec.protocol) ? (spec.protocol as Protocol) : undefined;
  if (!protocol) {
    notAccepted
      .at("protocol")
      .error(
        "GatewayError/UnsupportedProtocol",
        `${quote(spec.protocol)} is none of ${[...kindsByProtocol.keys()].join(", ")}`,
      );
  }
  if (spec.filters?.requests?.length)
    notAccepted
      .at("filters")
      .error("GatewayError/UnsupportedValue", "are not supported, and nothing is served without them");
  const namespaces = {
    ...spec.allowedRoutes?.namespaces,
    from: spec.allowedRoutes?.namespaces?.from ?? "Same",
  };
  checkNamespaceSelector(namespaces, context, findings.at("allowedRoutes", "namespaces"));
  const terminates = protocol === "HTTPS" || (protocol === "TLS" && spec.tls?.mode !== "Passthrough");
  if (protocol === "TLS") warnOfUnvalidatedClients(spec.port, terminates, frontend, findings);
  const kinds = readKinds(spec, findings.at("allowedRoutes", "kinds"));
  checkGrpcListener(kinds, context, notAccepted);
  return {
    owner: context.object,
    at,
    name: spec.name,
    protocol,
    port: spec.port,
    hostname: spec.hostname?.toLowerCase() || ANY_HOST,
    kinds,
    namespaces,
    terminates,
    termination: terminates ? readTermination(spec, frontend, context, { findings, notAccepted }) : undefined,
    notAccepted: notAccepted.problems,
    problems: [...notAccepted.problems, ...findings.problems],
  };
}

/** Gateway API gives the default validation to HTTPS listeners only. A TLS listener gets that of its own port. */
function warnOfUnvalidatedClients(
  port: number,
  terminates: boolean,
  frontend: FrontendTls,
  findings: Findings,
): void {
  const ofPort = frontend.byPort.get(port);
  if (terminates ? ofPort || !frontend.byDefault.validation : !ofPort?.validation) return;
  findings.warn(
    "TLSError/IgnoredField",
    terminates
      ? "asks for no client certificate, because tls.frontend.default is for HTTPS; add its port to tls.frontend.perPort"
      : "passes TLS through, so tls.frontend does not apply and its backends must verify their clients",
  );
}

function readKinds({ protocol, allowedRoutes }: ListenerSpec, findings: Findings): readonly RouteKind[] {
  const possible = kindsByProtocol.get(protocol) ?? [];
  if (!allowedRoutes?.kinds?.length) return possible;
  const kinds = allowedRoutes.kinds.flatMap((asked, index) => {
    const kind = possible.find((candidate) => asked.group === GATEWAY_GROUP && asked.kind === candidate);
    if (!kind)
      findings
        .at(index)
        .error(
          "GatewayError/InvalidRouteKinds",
          `${describeKind(asked)} cannot attach to a listener for ${quote(protocol)}`,
        );
    return kind ?? [];
  });
  return [...new Set(kinds)];
}

/** A certificate that cannot be used is left out. Returns undefined if none is left. */
function readTermination(
  { tls, port, protocol }: ListenerSpec,
  frontend: FrontendTls,
  context: GatewayContext,
  { findings, notAccepted }: Record<"findings" | "notAccepted", Findings>,
): Termination | undefined {
  const certificates = new Findings([...findings.path, "tls", "certificateRefs"]);
  const keyPairs = (tls?.certificateRefs ?? []).flatMap(
    (target, index) =>
      resolveKeyPair(target, "GatewayError/InvalidCertificateRef", context, certificates.at(index)) ?? [],
  );
  if (!tls?.certificateRefs.length)
    certificates.error("GatewayError/InvalidCertificateRef", "must name a Secret");
  if (Object.keys(tls?.options ?? {}).length > 0)
    findings.at("tls", "options").warn("TLSError/IgnoredField", "has no effect");

  const clients = frontend.byPort.get(port) ?? (protocol === "HTTPS" ? frontend.byDefault : undefined);
  findings.problems.push(...certificates.problems, ...(clients?.problems ?? []));
  if (clients?.problems.some(isError) && !clients.validation) {
    return notAccepted.error(
      "GatewayError/NoValidCACertificate",
      "has no CA bundle to verify clients against, so it refuses them all",
    );
  }
  const { minimumVersion, maximumVersion } = context.settings.envoy.tls;
  if (keyPairs.length === 0) return undefined;
  return {
    keyPairs: [...new Set(keyPairs)],
    clientValidation: clients?.validation,
    minimumVersion,
    maximumVersion,
  };
}

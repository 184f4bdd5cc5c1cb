/* Compiles a Gateway or a ListenerSet alone, before their listeners are merged. */
import { isIP } from "node:net";
import {
  type GatewayParametersSpec,
  type GatewaySpec,
  type ListenerSetSpec,
  type NamespaceChoice,
  objectKey,
  type Specified,
} from "../../api/index.ts";
import { isLabel } from "../../config/gateway-parameters.ts";
import {
  DEFAULT_FLEET,
  error,
  type ObjectRef,
  type ParametersOutcome,
  type Problem,
  quote,
} from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { ageOf } from "../hosts/age.ts";
import { resolveKeyPair } from "../refs/certificate-refs.ts";
import { checkNamespaceSelector, isNamespaceAllowed } from "./allowed-namespaces.ts";
import type { GatewayContext } from "./context.ts";
import { type FrontendTls, readFrontendTls } from "./frontend-tls.ts";
import { warnIfNotCovered } from "./global-ext-auth.ts";
import { admitsOthersRoutes, errorsIfNoneGranted, isSharedGateway, refuseUngranted } from "./host-grants.ts";
import { type CompiledListener, readListeners } from "./listener.ts";
import { gatewayParameters, mergeParameters, warnOfSharedSettings, withinLimits } from "./parameters.ts";

export interface CompiledGateway {
  readonly object: ObjectRef;
  readonly className: string;
  readonly fleet: string;
  readonly parameters: ParametersOutcome;
  /** The controller's defaults, overridden by the GatewayClass's parameters, and those by the Gateway's. */
  readonly settings: GatewayParametersSpec;
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
  readonly addresses: readonly string[];
  readonly allowedSets: NamespaceChoice;
  readonly defaultScope: string | undefined;
  /** It carries the hostnames of other namespaces, so its listeners need no HostGrant. */
  readonly isShared: boolean;
  readonly frontend: FrontendTls;
  /** The client certificate that it presents to backends. */
  readonly clientKeyPair: string | undefined;
  readonly listeners: readonly CompiledListener[];
  readonly isDeleting: boolean;
  readonly notAccepted: readonly Problem[];
  /** Includes the notAccepted. */
  readonly problems: readonly Problem[];
}

export interface CompiledListenerSet {
  readonly object: ObjectRef;
  /** Its Gateway's `namespace/name`. */
  readonly gateway: string;
  readonly fleet: string;
  readonly age: string;
  readonly notAccepted: readonly Problem[];
  /** Empty if the Gateway does not allow this ListenerSet. */
  readonly listeners: readonly CompiledListener[];
}

/** `ofClass` is absent while the class has never had valid parameters. */
export function readGateway(
  { spec, isDeleting = false }: Specified<GatewaySpec>,
  ofClass: GatewayParametersSpec | undefined,
  context: GatewayContext,
): CompiledGateway {
  const { object, settings } = context;
  const key = objectKey(object.namespace, object.name);
  const isBound = key === settings.gateway.bound;
  const [notAccepted, findings] = [new Findings(["spec"]), new Findings(["spec"])];
  const inherited = mergeParameters(settings.gateway.parameters, ofClass);
  const parameters = gatewayParameters(
    isBound ? undefined : spec.infrastructure?.parametersRef,
    inherited,
    context,
  );
  if (!ofClass && !isBound) {
    notAccepted
      .at("gatewayClassName")
      .error(
        "GatewayError/InvalidParameters",
        `GatewayClass ${spec.gatewayClassName} has no valid parameters; see its status`,
      );
  }
  (parameters.values ? findings : notAccepted).problems.push(...parameters.faults);
  warnOfIgnoredFields(spec, isBound, findings);
  const merged = mergeParameters(inherited, withinLimits(parameters.values ?? {}, context, findings));
  if (!isBound) {
    warnIfNotCovered(context, findings);
    warnOfSharedSettings(merged, context, findings);
  }

  const allowedSets = spec.allowedListeners?.namespaces ?? {};
  checkNamespaceSelector(allowedSets, context, findings.at("allowedListeners", "namespaces"));
  const frontend = readFrontendTls(spec, context);
  const isShared = isBound || isSharedGateway(spec);
  const written = readListeners(spec.listeners, frontend, context);
  const listeners = isShared ? written : refuseUngranted(written, object.namespace, context);
  notAccepted.problems.push(...errorsIfNoneGranted(listeners));
  return {
    object,
    className: spec.gatewayClassName,
    // The UID is included, so that an xDS certificate is worthless to a new Gateway of the same name.
    fleet: isBound ? DEFAULT_FLEET : `${key}/${object.uid}`,
    parameters,
    settings: isBound ? {} : merged,
    labels: readLabels(spec, findings),
    annotations: spec.infrastructure?.annotations ?? {},
    addresses: readAddresses(spec, notAccepted),
    allowedSets,
    defaultScope: spec.defaultScope,
    frontend,
    clientKeyPair: readClientKeyPair(spec, context, findings),
    isShared,
    listeners,
    isDeleting,
    notAccepted: notAccepted.problems,
    problems: [...notAccepted.problems, ...findings.problems],
  };
}

export function readListenerSet(
  { metadata, spec }: Specified<ListenerSetSpec>,
  parent: CompiledGateway,
  context: GatewayContext,
): CompiledListenerSet {
  const gateway = objectKey(parent.object.namespace, parent.object.name);
  const isAllowed = isNamespaceAllowed(
    parent.allowedSets,
    parent.object.namespace,
    metadata.namespace,
    context,
  );
  const refusal = error(
    "GatewayError/NotAllowed",
    ["spec", "parentRef"],
    `the allowedListeners of Gateway ${gateway} leave out namespace ${metadata.namespace}`,
  );
  const { namespace } = parent.object;
  const isShared =
    metadata.namespace === namespace && (parent.isShared || admitsOthersRoutes(spec.listeners));
  const written = isAllowed ? readListeners(spec.listeners, parent.frontend, context) : [];
  const listeners = isShared ? written : refuseUngranted(written, namespace, context);
  return {
    object: context.object,
    gateway,
    fleet: parent.fleet,
    age: ageOf(metadata),
    notAccepted: isAllowed ? errorsIfNoneGranted(listeners) : [refusal],
    listeners,
  };
}

function readAddresses({ addresses }: GatewaySpec, notAccepted: Findings): string[] {
  return addresses.flatMap(({ type, value, routability }, index) => {
    const refuse = (field: string, message: string): never[] => {
      notAccepted.at("addresses", index, field).error("GatewayError/UnsupportedAddress", message);
      return [];
    };
    if (type !== "IPAddress") return refuse("type", `${quote(type)} is not supported; only IPAddress is`);
    if (routability)
      return refuse("routability", "is not supported; set serviceType in the GatewayParameters");
    if (!value) return [];
    return isIP(value) ? [value] : refuse("value", `${quote(value)} is not an IP address`);
  });
}

function readLabels({ infrastructure }: GatewaySpec, findings: Findings): Record<string, string> {
  const labels = Object.entries(infrastructure?.labels ?? {}).filter(([key, value]) => {
    const isUsable = isLabel(key, value);
    if (!isUsable)
      findings
        .at("infrastructure", "labels")
        .warn("SpecError/IgnoredField", `${quote(key)} is not a valid label, and is left out`);
    return isUsable;
  });
  return Object.fromEntries(labels);
}

function readClientKeyPair(
  { tls }: GatewaySpec,
  context: GatewayContext,
  findings: Findings,
): string | undefined {
  const target = tls?.backend?.clientCertificateRef;
  return (
    target &&
    resolveKeyPair(
      target,
      "GatewayError/InvalidClientCertificateRef",
      context,
      findings.at("tls", "backend", "clientCertificateRef"),
    )
  );
}

function warnOfIgnoredFields(
  { defaultScope, infrastructure }: GatewaySpec,
  isBound: boolean,
  findings: Findings,
): void {
  if (defaultScope && defaultScope !== "None")
    findings
      .at("defaultScope")
      .warn("SpecError/IgnoredField", "has no effect; a route must name its parents");
  if (isBound && infrastructure)
    findings
      .at("infrastructure")
      .warn("SpecError/IgnoredField", "has no effect on a Gateway that gateway.gatewayRef names");
}

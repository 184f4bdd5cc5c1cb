import { isIP } from "node:net";
import { POLICY_AFFECTED } from "../../api/index.ts";
import type { Fields } from "../../api/lenient.ts";
import type { Table } from "../../incremental/index.ts";
import type { DataPlaneState, GatewayReport } from "../../model/index.ts";
import { type AffectingPolicies, bySection, type ConditionOfSection } from "../affecting-policies.ts";
import { isSameGeneration, keyIn, type StatusBuilder } from "../builder.ts";
import { type DesiredCondition, describeFaults, faultsOf, fromFaults, resolvedRefs } from "../conditions.ts";
import type { Reachability } from "../reachability.ts";
import { resetIfOurs, signedBy } from "./abandoned.ts";
import { acceptedFromParameters, condition, mergeLimited, withWarnings } from "./conditions.ts";
import { describeNotServing, listenerStatuses } from "./listeners.ts";
import { Pacing } from "./pacing.ts";
import {
  addressesCondition,
  type FleetState,
  programmedCondition,
  whyListenersUnreachable,
} from "./programmed.ts";

const INSECURE = "InsecureFrontendValidationMode";
const TYPES = ["Accepted", "Programmed", "ResolvedRefs", INSECURE, "AddressesAssigned", POLICY_AFFECTED];
const MAX_ADDRESSES = 16;

/** `stateOf` returns undefined while the data plane's state is not known yet. */
export function gatewayStatusBuilder(
  reports: Table<GatewayReport>,
  controllerName: string,
  policies: AffectingPolicies,
  stateOf: (key: string, report: GatewayReport) => DataPlaneState | undefined,
  reachability?: Reachability,
): StatusBuilder {
  const pacing = new Pacing();
  return {
    forget: (id) => pacing.forget(id),
    build: (id, observed) => {
      const report = reports.get(keyIn(id));
      if (!report) return resetIfOurs(id, observed, controllerName, TYPES);
      const state = stateOf(keyIn(id), report);
      if (!state || !isSameGeneration(observed, report.object)) return undefined;
      const unreachable = whyListenersUnreachable(report, observed, reachability);
      const status = gatewayStatus(
        report,
        { ...state, unreachable },
        observed.status,
        controllerName,
        bySection(policies, id),
      );
      return {
        until: unreachable?.until,
        ...pacing.of(id, status, observed.status),
        object: report.object,
        record: { recording: report.parameters.recording, spec: report.parameters.values },
        problems: [report, ...report.listeners].flatMap(({ problems }) => problems),
        status: () => status,
      };
    },
  };
}

function gatewayStatus(
  report: GatewayReport,
  state: FleetState,
  shown: Fields,
  controllerName: string,
  affected: ConditionOfSection,
): Fields {
  const { listeners, attachedSets, problems } = report;
  const { generation } = report.object;
  const accepted = withWarnings(acceptedCondition(report), problems);
  const isLive = accepted.status === "True";
  const insecure = condition(
    INSECURE,
    true,
    "ConfigurationChanged",
    "Clients get in without a valid certificate",
  );
  const programmed = isLive
    ? programmedCondition(report, state)
    : condition("Programmed", false, "Invalid", "The Gateway is not accepted");
  const conditions = [
    accepted,
    signedBy(controllerName, programmed),
    resolvedRefsCondition(report),
    report.letsAnyClientIn ? insecure : undefined,
    isLive ? addressesCondition(report.addresses, state) : undefined,
    affected(shown.conditions),
  ];
  const addresses = state.addresses
    .slice(0, MAX_ADDRESSES)
    .map((value) => ({ type: isIP(value) ? "IPAddress" : "Hostname", value }));
  return {
    conditions: mergeLimited(conditions, generation, shown.conditions, TYPES),
    addresses: addresses.length > 0 ? addresses : undefined,
    listeners: listenerStatuses(listeners, isLive, generation, shown.listeners, affected),
    attachedListenerSets: attachedSets,
  };
}

function acceptedCondition({ parameters, notAccepted, listeners }: GatewayReport): DesiredCondition {
  const ofParameters = acceptedFromParameters(parameters);
  if (ofParameters?.status === "False") return ofParameters;
  if (notAccepted.length > 0) return fromFaults("Accepted", notAccepted, "");
  const notServing = describeNotServing(listeners);
  if (listeners.every((listener) => listener.notAccepted.length > 0))
    return condition("Accepted", false, "ListenersNotValid", notServing ?? "It has no listener");
  return (
    ofParameters ??
    (notServing
      ? condition("Accepted", true, "ListenersNotValid", notServing)
      : condition("Accepted", true, "Accepted", "Bulkhead serves this Gateway"))
  );
}

function resolvedRefsCondition({ problems, listeners }: GatewayReport): DesiredCondition {
  const problemsOfListeners = listeners.flatMap((listener) => listener.problems);
  const ofListeners = faultsOf(problemsOfListeners, "reference");
  const own = resolvedRefs(problems);
  return own.status === "True" && ofListeners.length > 0
    ? condition("ResolvedRefs", false, "ListenersNotResolved", describeFaults(ofListeners))
    : own;
}

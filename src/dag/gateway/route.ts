import { dequal } from "dequal";
import type { GatewayRouteSpec, Specified } from "../../api/index.ts";
import type { Source } from "../../incremental/index.ts";
import {
  type Code,
  CRASH_MESSAGE,
  type CrashListener,
  error,
  everyRequest,
  type FieldPath,
  idOf,
  isError,
  type ObjectId,
  type ObjectRef,
  type Problem,
  type Recording,
} from "../../model/index.ts";
import { newFaults, recordStateOf } from "../hosts/fall-back.ts";
import { HEAVIEST, HOW_TO_LIGHTEN, TOO_HEAVY } from "../hosts/size.ts";
import { type Options, readOptions, withFallBackWarning } from "../inputs/options.ts";
import { type Attachment, attach } from "./attachment.ts";
import type { BackendTls } from "./backend-tls.ts";
import type { RouteContext } from "./backends.ts";
import { type Context, seniorityOf } from "./context.ts";
import { mayControlAccess } from "./filters.ts";
import type { Parent } from "./merged-gateway.ts";
import { type Rule, readRule } from "./rule.ts";
import { weighRoute } from "./size.ts";

export interface RouteScene extends Context {
  readonly parents: Source<Parent>;
  readonly backendTls: BackendTls;
  readonly onCrash: CrashListener;
}

/** One spec of a route, resolved now. */
interface Version {
  readonly attachments: readonly Attachment[];
  readonly rules: readonly Rule[];
  /** Those that BackendTLSPolicies may apply to, by `namespace/name`. */
  readonly services: readonly string[];
}

export interface CompiledRoute extends Version {
  readonly id: ObjectId;
  readonly object: ObjectRef;
  readonly seniority: string;
  readonly options: Options;
  readonly recording: Recording;
  /** The older generation that serves, with the problems of the current one, and those of them that are new. */
  readonly fallback?: {
    readonly generation: number;
    readonly problems: readonly Problem[];
    readonly faults: readonly Problem[];
  };
}

/** Gives nothing for a route that has no parent of ours. */
export function compileRoute(
  route: Specified<GatewayRouteSpec>,
  scene: RouteScene,
): CompiledRoute | undefined {
  const { object, settings } = scene;
  const written = compileVersion(route.spec, scene);
  if (!written) return undefined;
  const options = readOptions(route.metadata, settings);
  const recording = options.mayWantRecord ? "settled" : "unwanted";
  const compiled: CompiledRoute = {
    ...written,
    id: idOf(object),
    object,
    seniority: seniorityOf(route.metadata),
    options,
    recording,
  };
  return options.onInvalid === "FallBack" ? chooseVersion(route, compiled, scene) : compiled;
}

function compileVersion(
  { parentRefs, hostnames, rules }: GatewayRouteSpec,
  scene: RouteScene,
): Version | undefined {
  const attachments = attach(parentRefs, hostnames, scene.parents, scene);
  if (attachments.length === 0) return undefined;
  const { kind } = scene.object;
  const mayEncrypt =
    kind === "HTTPRoute" || kind === "GRPCRoute" || attachments.some(({ terminates }) => terminates);
  const context: RouteContext = { ...scene, mayEncrypt, services: new Set() };
  const isTooHeavy = weighRoute(rules, attachments) > HEAVIEST;
  const compiled = rules.map((rule, index) => {
    const at = ["spec", "rules", index];
    if (isTooHeavy) return heldWhole(at, "SpecError/TooLarge", `the route ${TOO_HEAVY}; ${HOW_TO_LIGHTEN}`);
    try {
      return readRule(rule, at, context);
    } catch (cause) {
      scene.onCrash(idOf(scene.object), cause);
      return heldWhole(at, "SpecError/InternalError", CRASH_MESSAGE);
    }
  });
  return { attachments, rules: compiled, services: [...context.services] };
}

function heldWhole(at: FieldPath, code: Code, message: string): Rule {
  return {
    at,
    matches: [{ match: everyRequest, call: 0, isWidened: true }],
    targets: [],
    timing: {},
    verdict: "held",
    problems: [error(code, at, message)],
  };
}

function problemsOf({ attachments, rules }: Version): Problem[] {
  return [...attachments.flatMap(({ refusal }) => refusal ?? []), ...rules.flatMap((rule) => rule.problems)];
}

/** The parents are always the current ones: leaving one is like revoking a grant. */
function chooseVersion(
  route: Specified<GatewayRouteSpec>,
  written: CompiledRoute,
  scene: RouteScene,
): CompiledRoute {
  const { read, inputs } = scene;
  const record = read(inputs.lastValidRoutes, route.metadata.uid);
  const state = recordStateOf(route, record, read(inputs.unreadableKinds, "ConfigMap") ?? false);
  const problems = problemsOf(written);
  const current = withWarning(
    { ...written, recording: problems.some(isError) ? "settled" : state.recording },
    state.warning,
  );
  if (!record || "fault" in record || !problems.some(isError)) return current;

  const former = compileVersion({ ...record.spec, parentRefs: route.spec.parentRefs }, scene);
  const faults = former ? newFaults(problems, problemsOf(former)) : [];
  if (!former || faults.length === 0) return current;
  if (!dequal(guardsOf(record.spec), guardsOf(route.spec))) {
    return withWarning(
      current,
      "does not apply to this edit: it adds a filter that may be a guard, and the last valid spec protects less",
    );
  }
  return { ...current, ...former, fallback: { generation: record.generation, problems, faults } };
}

function guardsOf({ rules }: GatewayRouteSpec): unknown[] {
  return rules
    .flatMap((rule) => [rule, ...rule.backendRefs].flatMap(({ filters = [] }) => filters))
    .filter(mayControlAccess);
}

function withWarning(route: CompiledRoute, message: string | undefined): CompiledRoute {
  if (message === undefined) return route;
  return { ...route, options: withFallBackWarning(route.options, message) };
}

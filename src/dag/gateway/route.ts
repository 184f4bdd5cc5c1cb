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
} from "../../model/index.ts";
import { ageOf } from "../hosts/age.ts";
import type { Versioned } from "../hosts/fall-back.ts";
import { chooseVersion } from "../hosts/fall-back.ts";
import { HOW_TO_SHRINK, MAX_SIZE, TOO_LARGE } from "../hosts/size.ts";
import { readOptions } from "../inputs/options.ts";
import { type Attachment, attach } from "./attachment.ts";
import type { BackendTls } from "./backend-tls.ts";
import type { RouteContext } from "./backends.ts";
import type { GatewayContext } from "./context.ts";
import { mayControlAccess } from "./filters.ts";
import type { Parent } from "./merged-gateway.ts";
import { type Rule, readRule } from "./rule.ts";
import { weighRoute } from "./size.ts";

export interface RouteScene extends GatewayContext {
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

export interface CompiledRoute extends Version, Versioned {
  readonly id: ObjectId;
  readonly object: ObjectRef;
  readonly age: string;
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
    age: ageOf(route.metadata),
    options,
    recording,
  };
  return options.onInvalid === "FallBack" ? servingVersion(route, compiled, scene) : compiled;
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
  const isTooHeavy = weighRoute(rules, attachments) > MAX_SIZE;
  const compiled = rules.map((rule, index) => {
    const at = ["spec", "rules", index];
    if (isTooHeavy) return heldWhole(at, "SpecError/TooLarge", `the route ${TOO_LARGE}; ${HOW_TO_SHRINK}`);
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
function servingVersion(
  route: Specified<GatewayRouteSpec>,
  written: CompiledRoute,
  scene: RouteScene,
): CompiledRoute {
  const version = chooseVersion<GatewayRouteSpec, CompiledRoute>(route, written, scene, {
    records: scene.inputs.lastValidRoutes,
    compile: (spec, current) => {
      const former = compileVersion({ ...spec, parentRefs: route.spec.parentRefs }, scene);
      return former && { ...current, ...former };
    },
    problemsOf,
    whyUnsafe: (spec) =>
      dequal(guardsOf(spec), guardsOf(route.spec))
        ? undefined
        : "it adds a filter that may be an access control, and the last valid spec protects less",
  });
  return problemsOf(written).some(isError) ? { ...version, recording: "settled" } : version;
}

function guardsOf({ rules }: GatewayRouteSpec): unknown[] {
  return rules
    .flatMap((rule) => [rule, ...rule.backendRefs].flatMap(({ filters = [] }) => filters))
    .filter(mayControlAccess);
}

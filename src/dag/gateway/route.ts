import type { GatewayRouteSpec, RuleSpec, Specified } from "../../api/index.ts";
import { finish, type Source, type Steps, stepsTo } from "../../incremental/index.ts";
import {
  CRASH_MESSAGE,
  type CrashListener,
  idOf,
  isError,
  type ObjectId,
  type ObjectRef,
  type Problem,
} from "../../model/index.ts";
import { ageOf } from "../hosts/age.ts";
import { chooseVersion, type Versioned } from "../hosts/fall-back.ts";
import { expandedSize, HOW_TO_SHRINK, MAX_SIZE, NO_SIZE, type Size, TOO_LARGE } from "../hosts/size.ts";
import { readOptions } from "../inputs/options.ts";
import { policiesOfObject, policiesOfRule } from "../policy/route-policies.ts";
import { type Attachment, attach } from "./attachment.ts";
import type { RouteContext } from "./backends.ts";
import type { GatewayContext } from "./context.ts";
import {
  type DefaultGateways,
  refusedByDefaultGateways,
  warningsOfDefaultGateways,
} from "./default-gateways.ts";
import { whyUnsafe } from "./fall-back-safety.ts";
import { errorsOfGrpcRoute } from "./grpc-support.ts";
import type { Parent } from "./merged-gateway.ts";
import { heldRule, type Rule, readRule } from "./rule.ts";
import { copiesOn, sizeOfRules } from "./size.ts";

export interface CompileContext extends GatewayContext {
  readonly parents: Source<Parent>;
  readonly defaultGateways: DefaultGateways;
  readonly onCrash: CrashListener;
}

/** One spec of a route, current or last valid, resolved against today's cluster. */
interface Version {
  /** One has `rules` of its own if its Gateway cannot use all of the route's backends. */
  readonly attachments: readonly (Attachment & { readonly rules?: readonly Rule[] })[];
  readonly rules: readonly Rule[];
  /** Of one copy of its rules. */
  readonly size: Size;
  /** The Services that a BackendTLSPolicy may apply to, by `namespace/name`. */
  readonly services: readonly string[];
  /** Those of the whole route, which change nothing that is served. */
  readonly problems: readonly Problem[];
}

export interface CompiledRoute extends Version, Versioned {
  readonly id: ObjectId;
  readonly object: ObjectRef;
  readonly age: string;
}

/** Returns undefined if the route has no parent that we control. */
export function* compileRoute(
  route: Specified<GatewayRouteSpec>,
  context: CompileContext,
): Steps<CompiledRoute | undefined> {
  const { object, settings } = context;
  const written = yield* compileVersion(route.spec, context);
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
  return options.onInvalid === "FallBack" ? yield* servingVersion(route, compiled, context) : compiled;
}

function* compileVersion(spec: GatewayRouteSpec, context: CompileContext): Steps<Version | undefined> {
  const { parentRefs, hostnames, rules } = spec;
  const named = attach(parentRefs, hostnames, context.parents, context);
  const attachments = [...named, ...refusedByDefaultGateways(spec, named, context)];
  if (attachments.length === 0) return undefined;
  const { kind } = context.object;
  const mayOriginateTls =
    kind === "HTTPRoute" || kind === "GRPCRoute" || attachments.some(({ terminates }) => terminates);
  const ruleContext: RouteContext = { ...context, mayOriginateTls, services: new Set() };
  const size = yield* sizeOfRules(rules);
  const isTooLarge = expandedSize(size, copiesOn(attachments)) > MAX_SIZE;
  const attached = policiesOfObject(
    idOf(context.object),
    context,
    rules.map(({ name }) => name),
  );
  const compileRule = (rule: RuleSpec, index: number): Rule => {
    const at = ["spec", "rules", index];
    if (isTooLarge) return heldRule(at, "SpecError/TooLarge", `the route ${TOO_LARGE}; ${HOW_TO_SHRINK}`);
    try {
      return readRule(rule, at, policiesOfRule(attached, rule.name), ruleContext);
    } catch (cause) {
      context.onCrash(idOf(context.object), cause);
      return heldRule(at, "SpecError/InternalError", CRASH_MESSAGE);
    }
  };
  // A route has few rules, but each can be large.
  const compiled: Rule[] = [];
  for (const rule of rules) {
    compiled.push(compileRule(rule, compiled.length));
    if (rules.length > 1) yield;
  }
  return {
    attachments,
    rules: compiled,
    size: isTooLarge ? NO_SIZE : size,
    services: [...ruleContext.services],
    problems: [...errorsOfGrpcRoute(context), ...warningsOfDefaultGateways(spec)],
  };
}

function problemsOf({ attachments, rules }: Version): Problem[] {
  return [...attachments.flatMap(({ refusal }) => refusal ?? []), ...rules.flatMap((rule) => rule.problems)];
}

/** The parents are always the current ones: leaving one is like revoking a grant. */
function* servingVersion(
  route: Specified<GatewayRouteSpec>,
  written: CompiledRoute,
  context: CompileContext,
): Steps<CompiledRoute> {
  const version = yield* chooseVersion<GatewayRouteSpec, CompiledRoute>(route, written, context, {
    records: context.inputs.lastValidRoutes,
    compile: (spec, current) => {
      const { parentRefs, useDefaultGateways } = route.spec;
      const lastValid = finish(compileVersion({ ...spec, parentRefs, useDefaultGateways }, context));
      return lastValid && { ...current, ...lastValid };
    },
    problemsOf: (one) => stepsTo(problemsOf(one)),
    whyUnsafe: (spec) => whyUnsafe(spec, route.spec, context),
  });
  return problemsOf(written).some(isError) ? { ...version, recording: "settled" } : version;
}

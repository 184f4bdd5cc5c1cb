import { type HTTPProxy, objectKey } from "../../api/index.ts";
import { mapInSteps, type Steps } from "../../incremental/index.ts";
import {
  CRASH_MESSAGE,
  type CrashListener,
  describeObject,
  error,
  everyRequest,
  type ObjectId,
  type ObjectRef,
  objectId,
  type Problem,
  refOf,
  unavailable,
} from "../../model/index.ts";
import type { Context } from "../context.ts";
import { ageOf } from "../hosts/age.ts";
import type { Versioned } from "../hosts/fall-back.ts";
import { HOW_TO_SHRINK, MAX_SIZE, TOO_LARGE } from "../hosts/size.ts";
import { readOptions } from "../inputs/options.ts";
import { Invalid } from "../policy/layer.ts";
import { policiesOfObject, sizeOfPolicies } from "../policy/route-policies.ts";
import type { AppliedPolicy } from "../policy/route-policy.ts";
import { type CompiledGrant, compileGrants, isChild, type ParentRequest, readParents } from "./attachment.ts";
import { noConditions } from "./conditions.ts";
import type { RootPolicy } from "./host-policy.ts";
import { type CompiledInclude, compileIncludes } from "./include.ts";
import { type FieldNode, misplacedFieldsOf } from "./misplaced-fields.ts";
import { type CompiledRoot, compileRoot, readClaim, TLS_FIELD } from "./root.ts";
import { type CompiledRoute, compileRoute } from "./route.ts";
import { EMPTY_SIZE, type ProxySize, sizeAt, sizeOf } from "./size.ts";
import { type CompiledTcpProxy, compileTcpProxy } from "./tcp-proxy.ts";

/** One HTTPProxy with its references resolved, before it is placed in any tree. */
export interface CompiledProxy extends Versioned {
  readonly id: ObjectId;
  /** `namespace/name`. */
  readonly key: string;
  readonly ref: ObjectRef;
  readonly createdAt: string;
  readonly age: string;
  readonly size: ProxySize;
  readonly root: CompiledRoot | undefined;
  readonly parents: readonly ParentRequest[];
  /** They apply to its own routes and to all below it. A root's are its host's. */
  readonly routePolicies: readonly AppliedPolicy[];
  readonly routes: readonly CompiledRoute[];
  readonly includes: readonly CompiledInclude[];
  readonly tcpProxy?: CompiledTcpProxy | undefined;
  readonly grants: readonly CompiledGrant[];
  /** The spec has `allowChildren`, so having no routes yet is not an error. */
  readonly hasAllowChildren: boolean;
  readonly otherNodes: readonly FieldNode[];
}

export function* compileProxy(
  proxy: HTTPProxy,
  context: Context,
  onCrash: CrashListener,
): Steps<CompiledProxy> {
  if (proxy.unreadable.length > 0) {
    const problems = proxy.unreadable.map(({ at, message }) =>
      error("SpecError/SpecNotReadable", at, message),
    );
    return heldProxy(proxy, context, problems);
  }
  try {
    return yield* compileSpec(proxy, context);
  } catch (cause) {
    onCrash(identify(proxy, context).id, cause);
    return heldProxy(proxy, context, [error("SpecError/InternalError", ["spec"], CRASH_MESSAGE)]);
  }
}

function* compileSpec(proxy: HTTPProxy, context: Context): Steps<CompiledProxy> {
  const { spec } = proxy;
  const identity = identify(proxy, context);
  const ofSpec = yield* sizeOf(spec);
  const ofPolicies = sizeOfPolicies(identity.routePolicies);
  const size = isChild(spec) ? ofSpec : { ...ofSpec, perRoute: ofSpec.perRoute + ofPolicies };
  if (sizeAt(size, everyRequest, ofSpec.perRoute + ofPolicies, spec.virtualhost?.fqdn) > MAX_SIZE)
    return heldProxy(proxy, context, [
      error("SpecError/TooLarge", ["spec"], `${TOO_LARGE}; ${HOW_TO_SHRINK}`),
    ]);
  const root = isChild(spec) ? undefined : compileRoot(spec, describeObject(identity.id), context);
  return {
    root,
    size,
    ...identity,
    tcpProxy: spec.tcpproxy && compileTcpProxy(spec.tcpproxy, spec.virtualhost ?? {}, context),
    routes: yield* mapInSteps(spec.routes ?? [], (route, index) =>
      compileRoute(route, ["spec", "routes", index], context),
    ),
    includes: yield* compileIncludes(spec.includes ?? [], context.namespace),
    grants: compileGrants(spec.allowChildren, context),
    hasAllowChildren: Boolean(spec.allowChildren?.length),
    otherNodes: [...(root?.invalidFields ?? []), ...misplacedFieldsOf(spec)],
  };
}

/** An object that cannot be compiled keeps its host or its included prefix, and answers 503 there. */
function heldProxy(proxy: HTTPProxy, context: Context, problems: readonly Problem[]): CompiledProxy {
  const host = isChild(proxy.spec) ? undefined : proxy.spec.virtualhost;
  const everything: CompiledRoute = {
    at: ["spec"],
    conditions: { ...noConditions, isValid: false, hasInvalidPath: true },
    action: unavailable,
    replacements: [],
    requirements: [],
    policy: { layer: {} },
    permitInsecure: true,
    verdict: "held",
    problems,
  };
  return {
    ...identify(proxy, context),
    root: host && {
      ...readClaim(host, context),
      https: host.tls && { at: TLS_FIELD, problems, termination: undefined },
      policy: {
        layers: [],
        unreadable: Invalid.at(["spec"], `HTTPProxy ${objectKey(context.namespace, proxy.metadata.name)}`),
      },
      acmeNamespaces: [context.namespace],
      invalidFields: [],
    },
    size: EMPTY_SIZE,
    routes: [everything],
    includes: [],
    grants: [],
    hasAllowChildren: false,
    otherNodes: [],
  };
}

type Identity = Pick<
  CompiledProxy,
  "id" | "key" | "ref" | "createdAt" | "age" | "options" | "recording" | "parents" | "routePolicies"
>;

function identify({ metadata, spec }: HTTPProxy, context: Context): Identity {
  const { namespace, name } = metadata;
  const options = readOptions(metadata, context.settings);
  const id = objectId("HTTPProxy", namespace, name);
  return {
    id,
    key: objectKey(namespace, name),
    ref: refOf("HTTPProxy", metadata),
    createdAt: metadata.creationTimestamp,
    age: ageOf(metadata),
    options,
    recording: options.mayWantRecord ? "settled" : "unwanted",
    parents: readParents(spec, namespace),
    routePolicies: policiesOfObject(id, context),
  };
}

export function isEmpty(proxy: CompiledProxy): boolean {
  return (
    proxy.routes.length === 0 &&
    proxy.includes.length === 0 &&
    !proxy.tcpProxy &&
    !proxy.otherNodes.some(({ requirement }) => requirement)
  );
}

/** The policy that a root gives every route of its host. */
export function hostPolicyOf({ root, routePolicies }: CompiledProxy): RootPolicy {
  const policy = root?.policy ?? { layers: [] };
  return routePolicies.length > 0 ? { ...policy, routePolicies } : policy;
}

import { type HTTPProxy, objectKey } from "../../api/index.ts";
import {
  CRASH_MESSAGE,
  type CrashListener,
  error,
  type ObjectId,
  type ObjectRef,
  objectId,
  type Problem,
  unavailable,
} from "../../model/index.ts";
import { type Options, readOptions } from "../options.ts";
import { secretKey } from "../secrets.ts";
import { noConditions } from "./conditions.ts";
import type { Context } from "./context.ts";
import { type CompiledInclude, compileIncludes } from "./include.ts";
import { type CompiledRoot, compileRoot, type RootNode, readClaim, TLS_FIELD, unbuiltNode } from "./root.ts";
import { type CompiledRoute, compileRoute } from "./route.ts";

/** One HTTPProxy with its references resolved, before it is placed in any tree. */
export interface CompiledProxy {
  readonly id: ObjectId;
  /** `namespace/name`. */
  readonly key: string;
  readonly ref: ObjectRef;
  readonly createdAt: string;
  readonly options: Options;
  readonly root: CompiledRoot | undefined;
  readonly routes: readonly CompiledRoute[];
  readonly includes: readonly CompiledInclude[];
  readonly brokenTcpProxy: readonly RootNode[];
}

export function compileProxy(proxy: HTTPProxy, context: Context, onCrash: CrashListener): CompiledProxy {
  if (proxy.unreadable.length > 0) {
    const problems = proxy.unreadable.map(({ at, message }) =>
      error("SpecError/SpecNotReadable", at, message),
    );
    return heldWhole(proxy, context, problems);
  }
  try {
    return compileSpec(proxy, context);
  } catch (cause) {
    onCrash(identify(proxy).id, cause);
    return heldWhole(proxy, context, [error("SpecError/InternalError", ["spec"], CRASH_MESSAGE)]);
  }
}

function compileSpec(proxy: HTTPProxy, context: Context): CompiledProxy {
  const { spec } = proxy;
  return {
    ...identify(proxy),
    options: readOptions(proxy.metadata, context.settings),
    root: spec.virtualhost && compileRoot(spec, spec.virtualhost, context),
    routes: (spec.routes ?? []).map((route, index) =>
      compileRoute(route, ["spec", "routes", index], context),
    ),
    includes: compileIncludes(spec.includes ?? [], context.namespace),
    brokenTcpProxy: unbuiltNode(spec, ["spec"], "tcpproxy", "TCPProxyError/NotImplemented"),
  };
}

/** An object that cannot be judged keeps its host or its place in one, and refuses everything there. */
function heldWhole(proxy: HTTPProxy, context: Context, problems: readonly Problem[]): CompiledProxy {
  const host = proxy.spec.virtualhost;
  const everything: CompiledRoute = {
    at: ["spec"],
    conditions: { ...noConditions, isWhole: false, lostPath: true },
    action: unavailable,
    replacements: [],
    allowsPlain: true,
    verdict: "held",
    problems,
  };
  return {
    ...identify(proxy),
    options: readOptions(proxy.metadata, context.settings),
    root: host && {
      ...readClaim(host, context),
      https: host.tls && { at: TLS_FIELD, problems, termination: undefined },
      brokenGuards: [],
      brokenConveniences: [],
    },
    routes: [everything],
    includes: [],
    brokenTcpProxy: [],
  };
}

function identify({ metadata }: HTTPProxy): Pick<CompiledProxy, "id" | "key" | "ref" | "createdAt"> {
  const { namespace, name, uid, generation } = metadata;
  return {
    id: objectId("HTTPProxy", namespace, name),
    key: objectKey(namespace, name),
    ref: { kind: "HTTPProxy", namespace, name, uid, generation },
    createdAt: metadata.creationTimestamp,
  };
}

export function isEmpty(proxy: CompiledProxy): boolean {
  return proxy.routes.length === 0 && proxy.includes.length === 0 && proxy.brokenTcpProxy.length === 0;
}

/** The keys of the Secrets that compiling this object may read. */
export function secretsNamedBy({ metadata, spec }: HTTPProxy): string[] {
  const services = (spec.routes ?? []).flatMap((route) => route.services ?? []);
  const references = [
    spec.virtualhost?.tls?.secretName,
    ...services.map((entry) => entry.validation?.caSecret),
  ];
  return [
    ...new Set(
      references.flatMap((reference) => (reference ? secretKey(reference, metadata.namespace) : [])),
    ),
  ];
}

/* Each ExtensionService is a host in the model that no request reaches, so that it is delivered and gets status like any other. */

import { type ExtensionServiceSpec, objectKey, type Specified } from "../../api/index.ts";
import type { Settings } from "../../config/index.ts";
import { finish, type Graph, type Source, type Table } from "../../incremental/index.ts";
import type { Route } from "../../model/index.ts";
import {
  DEFAULT_FLEET,
  extensionCluster,
  type Forward,
  type Host,
  idOf,
  inFleet,
  isError,
  type Member,
  type ObjectRef,
  type Problem,
  type Report,
  type Role,
  refOf,
  type Timeout,
  type Upstream,
  unavailable,
} from "../../model/index.ts";
import { type Context, contextIn, type Dependencies } from "../context.ts";
import { Findings } from "../findings.ts";
import { heldRoute, newHost } from "../hosts/constructors.ts";
import { firstMember } from "../hosts/members.ts";
import { classOf, isOurClass } from "../inputs/classes.ts";
import { type Options, readOptions } from "../inputs/options.ts";
import { boundTimeout, DEFAULT_TIMEOUTS } from "../limits.ts";
import { readTimeout } from "../policy/timeouts.ts";
import { mergePlacements } from "../reports/index.ts";
import type { Placement } from "../reports/placements.ts";
import { readUpstream } from "./extension-upstream.ts";

/** What the policies that call an ExtensionService need to know of it. */
export interface Extension {
  /** Absent while it is not valid. */
  readonly upstream: Upstream | undefined;
  readonly responseTimeout: Timeout;
}

interface CompiledExtension extends Extension {
  readonly object: ObjectRef;
  readonly options: Options;
  readonly isOurs: boolean;
  readonly problems: readonly Problem[];
}

export interface ExtensionStages {
  /** By `namespace/name`. */
  readonly extensions: Source<Extension>;
  readonly hosts: Table<Host>;
  defineReports(placements: Source<readonly Placement[]>): Table<Report>;
}

export function defineExtensions(graph: Graph, earlier: Omit<Dependencies, "extensions">): ExtensionStages {
  const { inputs, settings } = earlier;
  // One ExtensionService cannot refer to another.
  const dependencies = { ...earlier, extensions: graph.input<Extension>() };
  const compiled = graph.map(inputs.extensionServices, (read, written) =>
    compileExtension(written, contextIn(written.metadata.namespace, read, dependencies)),
  );
  return {
    extensions: graph.map(compiled, (_read, { upstream, responseTimeout }) => ({
      upstream,
      responseTimeout,
    })),
    hosts: graph.distinct(compiled, (extension, key) => [
      [inFleet(DEFAULT_FLEET, extensionCluster(key)), asHost(key, extension, settings)],
    ]),
    defineReports: (placements) =>
      graph.map(compiled, (read, { object, options, isOurs }) => {
        const places = isOurs ? read(placements, idOf(object)) : undefined;
        return (
          places && {
            ...finish(mergePlacements(options.problems, places)),
            object,
            readyMode: options.readyMode,
            recording: "unwanted",
            fallback: undefined,
          }
        );
      }),
  };
}

/** Completes a sentence about an ExtensionService that has no upstream. */
export function whyUnusable(
  extension: Extension | undefined,
  { read, inputs }: Pick<Context, "read" | "inputs">,
): string {
  if (extension) return "is not valid; see its status";
  return read(inputs.unreadableKinds, "ExtensionService")
    ? "cannot be read, because Bulkhead may not list that kind"
    : "does not exist, or is not watched";
}

/** Envoy's default timeouts for these calls. */
const DEFAULT_TIMEOUT_BY_ROLE: Readonly<Record<Role, number>> = {
  authorization: DEFAULT_TIMEOUTS.authorization,
  ratelimit: 20,
};

/** The timeout is set on a cluster for each role, because changing it in a listener's filter would drain connections. */
export function inRole(
  { upstream, responseTimeout }: Extension,
  role: Role,
  { envoy }: Settings,
): Upstream | undefined {
  const { authorization, rateLimit } = envoy.extensionServices;
  const configured = role === "authorization" ? authorization : rateLimit;
  if (!configured || !upstream || upstream.extension?.cluster !== extensionCluster(configured.service))
    return undefined;
  const longestCall =
    (role === "authorization" ? authorization?.timeout : undefined) ??
    responseTimeout ??
    DEFAULT_TIMEOUT_BY_ROLE[role];
  return { ...upstream, extension: { cluster: extensionCluster(configured.service, role), longestCall } };
}

function compileExtension(
  { metadata, spec }: Specified<ExtensionServiceSpec>,
  context: Context,
): CompiledExtension {
  const { settings, limits } = context;
  const key = objectKey(metadata.namespace, metadata.name);
  const findings = new Findings(["spec"]);
  const upstream = readUpstream(key, spec, context, findings);
  const response = findings.at("timeoutPolicy", "response");
  const written = readTimeout(spec.timeoutPolicy?.response, response);
  if (spec.timeoutPolicy?.idle)
    findings
      .at("timeoutPolicy", "idle")
      .warn("SpecError/IgnoredField", "does not apply to an ExtensionService");
  const isConfigured = Object.values(settings.envoy.extensionServices).some(
    (configured) => configured?.service === key,
  );
  return {
    object: refOf("ExtensionService", metadata),
    options: readOptions(metadata, settings),
    isOurs: isConfigured || isOurClass(context, "ExtensionService", classOf(metadata, undefined)),
    responseTimeout: written && boundTimeout(written, "response", limits, response),
    upstream: findings.problems.some(isFatal) ? undefined : upstream,
    problems: findings.problems,
  };
}

/** A missing Service is only left out, as long as another remains. */
function isFatal(problem: Problem): boolean {
  return isError(problem) && problem.code !== "ServiceError/ServiceUnresolvedReference";
}

function asHost(key: string, extension: CompiledExtension, settings: Settings): Host {
  const { object, upstream, problems } = extension;
  const member: Member = firstMember(idOf(object), object.generation);
  const upstreams = [
    upstream,
    inRole(extension, "authorization", settings),
    inRole(extension, "ratelimit", settings),
  ];
  const calls: Forward = {
    kind: "forward",
    backends: upstreams.flatMap((each) => (each ? [{ upstream: each, weight: 1 }] : [])),
    weights: "none",
  };
  const verdict = problems.some(isError) ? "degraded" : "serving";
  const held = heldRoute(unavailable, { member, at: ["spec", "services"], problems, isWidened: false });
  const route: Route = upstream ? { ...held, verdict, action: calls } : held;
  return newHost(DEFAULT_FLEET, extensionCluster(key), { routes: [route], members: [member] });
}

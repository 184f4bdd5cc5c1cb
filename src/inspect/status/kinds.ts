/* The kinds that `status` and `wait` know, and how kubectl spells them. */
import type { Fields, ResourceType } from "../../api/index.ts";
import { didYouMean } from "../../config/nearest.ts";
import { kindTable, ROWS_WITH_STATUS, type RowWithStatus } from "../../dag/index.ts";
import { quote } from "../../model/index.ts";
import { UserError } from "../../telemetry/errors.ts";
import { judgeContourKind, judgeIngress } from "./classed.ts";
import { judgeGateway, judgeGatewayClass } from "./gateways.ts";
import { judgeBackendTlsPolicy, judgeOwnKind } from "./policies.ts";
import { judgeRoute } from "./routes.ts";
import type { Context, Verdict } from "./verdict.ts";

type Judge = (raw: Fields, context: Context) => Promise<Verdict>;

const JUDGES: Readonly<Record<RowWithStatus, Judge>> = {
  httpProxies: judgeContourKind,
  extensionServices: judgeContourKind,
  ingresses: judgeIngress,
  gatewayClasses: judgeGatewayClass,
  gateways: judgeGateway,
  listenerSets: judgeGateway,
  gatewayRoutes: judgeRoute,
  routePolicies: judgeOwnKind,
  hostGrants: judgeOwnKind,
  backendTlsPolicies: judgeBackendTlsPolicy,
};

export interface StatusKind {
  readonly type: ResourceType;
  readonly isClusterWide: boolean;
  readonly judge: Judge;
}

export const STATUS_KINDS: readonly StatusKind[] = ROWS_WITH_STATUS.flatMap((row) =>
  kindTable[row].types.map((type) => ({
    type,
    isClusterWide: "isClusterWide" in kindTable[row],
    judge: JUDGES[row],
  })),
);

/** As in the CRDs. */
export const SHORT_NAMES: Readonly<Record<string, readonly string[]>> = {
  HTTPProxy: ["proxy", "proxies"],
  Ingress: ["ing"],
  GatewayClass: ["gc"],
  Gateway: ["gtw"],
  ListenerSet: ["lset"],
  RoutePolicy: ["rpol"],
  HostGrant: ["hgrant"],
  BackendTLSPolicy: ["btlspolicy"],
};

/** One object, or with no name all of a kind. */
export interface Target {
  readonly kind: StatusKind;
  readonly name?: string | undefined;
}

/** Takes what `kubectl get` takes: `KIND/NAME...`, `KIND NAME...` or `KIND,KIND`. */
export function readTargets(args: readonly string[]): Target[] {
  const [first = "", ...rest] = args;
  const isKindThenNames = rest.length > 0 && !args.some((arg) => arg.includes("/")) && !rest.every(findKind);
  if (isKindThenNames) return rest.map((name) => ({ kind: readKind(first), name }));
  return args.flatMap((arg): Target[] => {
    const [kinds = "", name, ...extra] = arg.split("/");
    if (name === "" || extra.length > 0)
      throw new UserError(`${quote(arg)} is not KIND/NAME; give the namespace with --namespace`);
    return kinds.split(",").map((kind) => ({ kind: readKind(kind), name }));
  });
}

function spellingsOf({ kind, plural }: ResourceType): string[] {
  return [kind.toLowerCase(), plural, ...(SHORT_NAMES[kind] ?? [])];
}

/** A group may follow, or its start, and a version before that: `httproutes.v1.gateway.networking.k8s.io`. */
export function findKind(written: string): StatusKind | undefined {
  const [name = "", ...suffix] = written.toLowerCase().split(".");
  const group = suffix.join(".").replace(/^v\d+((alpha|beta)\d+)?\./, "");
  return STATUS_KINDS.find(({ type }) => spellingsOf(type).includes(name) && type.group.startsWith(group));
}

function readKind(written: string): StatusKind {
  const kind = findKind(written);
  if (kind) return kind;
  const hint =
    didYouMean(
      written.toLowerCase(),
      STATUS_KINDS.flatMap(({ type }) => spellingsOf(type)),
    ) ?? `it knows ${STATUS_KINDS.map(({ type }) => type.kind).join(", ")}`;
  throw new UserError(`Bulkhead writes no status on the kind ${quote(written)}; ${hint}`);
}

/* Judges some objects together, and then whether their status can be trusted. */
import { type Fields, readMeta, typeOfKind } from "../../api/index.ts";
import { formatPath, splitObjectId } from "../../model/index.ts";
import { referencesOf } from "../dry-run/references.ts";
import { type Finding, nameOf } from "../finding.ts";
import { type Installation, namespaceOf } from "../installations/installation.ts";
import type { Leader } from "../installations/leaders.ts";
import { counted } from "../terminal.ts";
import type { Fault } from "./faults.ts";
import { fixFor } from "./fixes.ts";
import type { StatusKind } from "./kinds.ts";
import { idOfRaw, type Lookups } from "./lookups.ts";
import type { Context, Verdict } from "./verdict.ts";

export interface Judged extends Verdict {
  /** Such as `HTTPRoute shop/cart`. */
  readonly object: string;
  readonly findings: readonly Finding[];
}

export async function judge(kind: StatusKind, raw: Fields, context: Context): Promise<Judged> {
  const verdict = await kind.judge(raw, context);
  const object = nameOf(idOfRaw(raw));
  const hints = await hintsFor(raw, verdict.faults, context.lookups);
  const findings = verdict.faults.map((one) =>
    asFinding(object, { ...one, hint: one.hint ?? hints.get(one.field) }),
  );
  return { ...verdict, object, findings };
}

export function asFinding(object: string, fault: Fault): Finding {
  const { severity, reason: code, field, message } = fault;
  return { severity, code, object, field, message, suggestion: fixFor(fault) };
}

/** Never Secrets or ConfigMaps, since listing them would fetch their content. */
const SUGGESTED = /^(Service|HTTPProxy|ExtensionService|Ingress|.*Route|Gateway|RoutePolicy)$/;

/** By field: the name that a reference to a missing object may have meant. */
async function hintsFor(
  raw: Fields,
  faults: readonly Fault[],
  lookups: Lookups,
): Promise<Map<string | undefined, string>> {
  const hints = new Map<string | undefined, string>();
  const missing = faults.filter(({ field, message }) => field && message.includes("does not exist"));
  if (missing.length === 0) return hints;
  const references = referencesOf({ id: idOfRaw(raw), kind: String(raw.kind), stored: raw });
  const byField = new Map(references.map(({ at, target }) => [formatPath(at), target]));
  for (const { field = "" } of missing) {
    const target =
      byField.get(field) ?? byField.get(field.replace(/\.name$/, "")) ?? byField.get(`${field}.service`);
    const { kind, namespace, name } = splitObjectId(target ?? "");
    const type = SUGGESTED.test(kind) && namespace === readMeta(raw).namespace && typeOfKind(kind);
    const hint = type && (await lookups.suggest(type, namespace, name));
    if (hint) hints.set(field, hint);
  }
  return hints;
}

/** The installations that any of these objects depends on, each with what `read` says of its leader. */
export async function leadersOf(
  objects: readonly Judged[],
  read: (installation: string) => Promise<Leader>,
): Promise<Map<Installation, Leader>> {
  const installations = [...new Set(objects.flatMap(({ servedBy }) => servedBy))];
  return new Map(await Promise.all(installations.map(async (one) => [one, await read(one.name)] as const)));
}

/** Why these objects' status may not be the truth. One installation that runs is enough for an object that several take. */
export function findingsOnLeaders(
  objects: readonly Judged[],
  leaders: ReadonlyMap<Installation, Leader>,
): Finding[] {
  return [...leaders].flatMap(([installation, { isRunning, hasSharedEnvoys, lastSeen }]): Finding[] => {
    const own = objects.filter(
      ({ servedBy }) =>
        servedBy.includes(installation) &&
        servedBy.every((one) => one === installation || !leaders.get(one)?.isRunning),
    );
    const [object, pods] = [
      `Bulkhead ${installation.name}`,
      `\`kubectl get pods --namespace ${namespaceOf(installation.name)}\``,
    ];
    if (isRunning === undefined)
      return [
        {
          severity: "warning",
          code: "LeaderUnknown",
          object,
          message: "you may not read its Lease, so it may not be running",
        },
      ];
    if (!isRunning && own.length > 0) {
      const message = `has no leader${lastSeen ? ` since ${lastSeen}` : ""}, so the status of ${counted(own.length, "object")} may be stale, and edits may not be served`;
      return [
        {
          severity: "error",
          code: "NoLeader",
          object,
          message,
          suggestion: `Start the controller. ${pods} shows its Pods.`,
        },
      ];
    }
    // Ready stays True while Envoys come and go.
    const stranded = own.filter(({ state, usesSharedEnvoys }) => state === "ready" && usesSharedEnvoys);
    if (hasSharedEnvoys || stranded.length === 0) return [];
    const message = `none of its shared Envoys is connected, so ${counted(stranded.length, "Ready object")} may not be served`;
    return [
      {
        severity: "error",
        code: "NoDataPlane",
        object,
        message,
        suggestion: `Start Envoy. ${pods} shows its Pods.`,
      },
    ];
  });
}

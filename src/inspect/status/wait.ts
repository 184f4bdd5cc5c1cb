/* `bulkhead wait`: looks at some objects until traffic works for all of them. */
import { setTimeout as sleep } from "node:timers/promises";
import { type Fields, readMeta } from "../../api/index.ts";
import { readOptions } from "../../dag/inputs/options.ts";
import { UserError } from "../../telemetry/errors.ts";
import type { Finding } from "../finding.ts";
import type { Search } from "../installations/discover.ts";
import { Leaders } from "../installations/leaders.ts";
import { ClusterUnreachable, FORBIDDEN, type ObjectSource } from "../object-reader.ts";
import { findingsOnLeaders, type Judged, judge, leadersOf } from "./evaluation.ts";
import { contextFor, noteOnFreshness, notFound } from "./index.ts";
import type { StatusKind } from "./kinds.ts";
import { Lookups } from "./lookups.ts";
import type { Context, State } from "./verdict.ts";

export interface WaitOptions {
  readonly targets: readonly { readonly kind: StatusKind; readonly name: string }[];
  readonly namespace: string;
  /** In milliseconds. */
  readonly timeout: number;
  /** Called after each look that does not end the wait. */
  onProgress(result: WaitResult): void;
}

/** `--output json` prints this as it is. */
export interface WaitResult {
  readonly ready: boolean;
  readonly timedOut?: boolean;
  readonly objects: readonly { readonly object: string; readonly ready: boolean }[];
  readonly findings: readonly Finding[];
  readonly notes: readonly string[];
}

const FIRST_PAUSE = 100;
const LONGEST_PAUSE = 1000;
/** The objects are read at every look. The settings change less often. */
const CONTEXT_LASTS = 5000;

/** Waiting does not help in these states. */
const HOPELESS: Readonly<Partial<Record<State, Pick<Finding, "code" | "message" | "suggestion">>>> = {
  foreign: { code: "OtherController", message: "is left to another controller by its class or its parents" },
  unreported: { code: "NoStatus", message: "has no status that says when traffic works" },
  unconfirmed: {
    code: "ReadyIsOff",
    message: "has no Ready condition, so nothing says when traffic works",
    suggestion: "Give it the annotation `bulkhead.dev/ready: Full`.",
  },
};

/** A route can be what makes a controller look at a policy. */
const UNUSED = { code: "NotUsed", message: "has no status, because no route that Bulkhead serves uses it" };

export class Waiter {
  private readonly leaders: Leaders;
  private known:
    | { readonly context: Context; readonly notes: readonly string[]; readonly at: number }
    | undefined;

  constructor(
    private readonly source: ObjectSource,
    private readonly search: Search,
    private readonly options: WaitOptions,
  ) {
    this.leaders = new Leaders(source);
  }

  async wait(): Promise<WaitResult> {
    const deadline = performance.now() + this.options.timeout;
    for (let looks = 0; ; looks++) {
      const isLast = performance.now() >= deadline;
      // The last look gives the answer, so it relies on nothing that was read earlier.
      if (isLast) this.known = undefined;
      try {
        const { isHopeless, ...result } = await this.look(isLast);
        if (result.ready || isHopeless || isLast)
          return { ...result, timedOut: !result.ready && !isHopeless };
        this.options.onProgress(result);
      } catch (cause) {
        // An API server that has answered before may be restarting.
        if (looks === 0 || isLast || !(cause instanceof ClusterUnreachable)) throw cause;
        this.known = undefined;
      }
      await sleep(
        Math.max(0, Math.min(FIRST_PAUSE * 2 ** looks, LONGEST_PAUSE, deadline - performance.now())),
      );
    }
  }

  private async look(isLast: boolean): Promise<WaitResult & { readonly isHopeless: boolean }> {
    const { targets, namespace } = this.options;
    const raws = await Promise.all(targets.map(({ kind, name }) => this.read(kind, name)));
    const found = raws.filter((raw) => raw !== undefined);
    if (!this.known || performance.now() - this.known.at > CONTEXT_LASTS)
      this.known = { ...(await contextFor(this.source, this.search, found)), at: performance.now() };
    const { notes } = this.known;
    const context = { ...this.known.context, lookups: new Lookups(this.source) };
    const judged = await Promise.all(
      targets.map(async ({ kind, name }, index): Promise<Judged> => {
        const raw = raws[index];
        if (raw) return explained(await judge(kind, raw, context));
        // To suggest a name may take a list of the whole cluster.
        const finding = await notFound(kind, namespace, name, isLast ? context.lookups : undefined);
        return {
          state: "notReady",
          faults: [],
          servedBy: [],
          object: finding.object ?? "",
          findings: [finding],
        };
      }),
    );
    const leaders = await leadersOf(judged, (name) => this.leaders.read(name));
    const objects = judged.map((one) => ({
      object: one.object,
      ready:
        one.state === "ready" &&
        findingsOnLeaders([one], leaders).every(({ severity }) => severity !== "error"),
    }));
    return {
      ready: objects.every(({ ready }) => ready),
      // Without all the settings, an object that looks like another's may be one that we have yet to answer.
      isHopeless: judged.some(
        ({ state }) => state in HOPELESS && (state !== "foreign" || notes.length === 0),
      ),
      objects,
      findings: [...findingsOnLeaders(judged, leaders), ...judged.flatMap(({ findings }) => findings)],
      notes: [...notes, ...noteOnFreshness(judged), ...found.flatMap((raw) => noteOnEndpoints(raw, context))],
    };
  }

  private async read({ type, isClusterWide }: StatusKind, name: string): Promise<Fields | undefined> {
    const namespace = isClusterWide ? undefined : this.options.namespace;
    const raw = await this.source.get(type, namespace, name);
    if (raw !== FORBIDDEN) return raw;
    throw new UserError(`you may not get ${type.plural}${namespace ? ` in namespace ${namespace}` : ""}`);
  }
}

/** Makes the findings agree with the state: an object has an error if it is not ready, and only then. */
function explained(judged: Judged): Judged {
  if (judged.state === "ready")
    return { ...judged, findings: judged.findings.map((finding) => ({ ...finding, severity: "warning" })) };
  const remark = judged.state === "unused" ? UNUSED : HOPELESS[judged.state];
  if (!remark) return judged;
  return {
    ...judged,
    findings: [{ severity: "error", object: judged.object, ...remark }, ...judged.findings],
  };
}

function noteOnEndpoints(raw: Fields, { selectors }: Context): string[] {
  const metadata = readMeta(raw);
  const isIgnored = selectors.every(
    ({ settings }) => readOptions(metadata, settings).readyMode === "IgnoreEndpoints",
  );
  return isIgnored ? [`${metadata.name} is Ready even with no endpoints, because of IgnoreEndpoints`] : [];
}

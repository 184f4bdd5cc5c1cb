import type { Ingress } from "../../api/index.ts";
import type { Settings } from "../../config/index.ts";
import { isForIngressNginx } from "../../dag/index.ts";
import type { Steps } from "../../incremental/index.ts";
import type { SecretReader } from "../../kube/index.ts";
import { answerTo } from "./answer.ts";
import { type Edit, readEdit } from "./edit.ts";
import { type AdmissionRequest, ALLOWED, type Answer, monotonicNow, UNCHECKED } from "./protocol.ts";
import { loadSecrets, type TrialSecrets } from "./secrets.ts";
import { type LiveGraph, tryEdit } from "./trial.ts";
import { TooLate, Turns } from "./turns.ts";

export interface ReviewerContext {
  readonly live: LiveGraph;
  readonly settings: Settings;
  readonly readSecret: SecretReader;
  /** Resolves once the changes that we have heard of in this namespace are in the graph. */
  catchUp(namespace: string): Promise<void>;
}

/** Answers admission requests from the graph that the controller serves from. */
export class Reviewer {
  private readonly turns: Turns;

  constructor(
    private readonly context: ReviewerContext,
    now = monotonicNow,
  ) {
    this.turns = new Turns(now);
  }

  async review(request: AdmissionRequest, deadline: number): Promise<Answer> {
    const { live, settings, readSecret, catchUp } = this.context;
    try {
      return await this.turns.inLane(request.namespace, deadline, async (run) => {
        const edit = await run(() => readEdit(request, settings));
        if (!edit || live.inputs.unreadableKinds.get(request.kind)) return ALLOWED;
        // One `kubectl apply` often creates a Service just before its route.
        await catchUp(edit.namespace);
        const secrets = await loadSecrets(edit, live.inputs, readSecret);
        return run((mayGoOn) => this.judge(edit, secrets, mayGoOn));
      });
    } catch (cause) {
      if (cause instanceof TooLate) return UNCHECKED;
      throw cause;
    }
  }

  private *judge(edit: Edit, secrets: TrialSecrets, mayGoOn: () => boolean): Steps<Answer> {
    const { live, settings } = this.context;
    const effects = yield* tryEdit(live, edit, secrets, mayGoOn);
    yield;
    return answerTo(edit, effects, settings.webhook?.mode === "refuse" && !isServedByNginx(edit, settings));
  }
}

/** While we only run beside ingress-nginx, what we cannot serve must not stop a team's deployment. */
function isServedByNginx({ kind, after }: Edit, settings: Settings): boolean {
  const isIngress = kind.type.kind === "Ingress" && after !== undefined;
  return (
    isIngress &&
    settings.routing.ingressNginx.mode === "beside" &&
    isForIngressNginx(after as Ingress, settings)
  );
}

import { gatewayOf } from "../../model/index.ts";
import type { View } from "../view.ts";
import { type Explanation, explain } from "./index.ts";
import { specificity } from "./match.ts";
import { type HttpRequest, hostNameIn } from "./request.ts";

/** A cluster as one installation sees it. */
interface Candidate {
  readonly dryRun: View;
  readonly installation?: string | undefined;
}

/** Of several installations, takes the one with a route for the request, and then the one with the closest host name. */
export function explainAmong<One extends Candidate>(
  request: HttpRequest,
  candidates: readonly One[],
): { explanation: Explanation; chosen: One } {
  const having = candidates.filter(({ dryRun }) => hasGateway(request, dryRun));
  const fit = ({ host }: Explanation): number => (host ? specificity(host, hostNameIn(request)) : -1);
  const [best, ...others] = (having.length > 0 ? having : candidates)
    .map((chosen) => ({ chosen, explanation: explain(request, chosen.dryRun) }))
    .sort(
      ({ explanation: a }, { explanation: b }) =>
        Number(Boolean(b.route)) - Number(Boolean(a.route)) || fit(b) - fit(a),
    );
  if (!best) throw new Error("there is always a candidate");
  if (candidates.length === 1) return best;
  const alsoServedBy = [
    ...(best.explanation.alsoServedBy ?? []),
    ...others.flatMap(({ chosen, explanation }) =>
      explanation.route ? `Bulkhead ${chosen.installation}` : [],
    ),
  ];
  const { installation } = best.chosen;
  return {
    ...best,
    explanation: { ...best.explanation, installation, ...(alsoServedBy.length > 0 && { alsoServedBy }) },
  };
}

function hasGateway({ gateway }: HttpRequest, { model, settings }: View): boolean {
  return (
    !gateway ||
    gateway === settings.gateway.bound ||
    [...model.fleets.entries()].some(([fleet]) => gatewayOf(fleet) === gateway)
  );
}

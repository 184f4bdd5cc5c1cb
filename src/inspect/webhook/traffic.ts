/* The blast radius of a trial, as `check --cluster` finds it, but from only the hosts and routes that differ. */
import { dequal } from "dequal";
import {
  itemsGone,
  itemsNew,
  type Peek,
  positionsIn,
  type Steps,
  type Trial,
} from "../../incremental/index.ts";
import { type Host, hasTls, type Model, type Route } from "../../model/index.ts";
import { changesOnHost, stateOfHost, type TrafficChange, type TrafficView } from "../check/blast-radius.ts";
import { takesTraffic } from "../view.ts";

export function* trafficChanges(
  hosts: readonly { readonly before: Host | undefined; readonly after: Host | undefined }[],
  trial: Trial,
  model: Model,
): Steps<TrafficChange[]> {
  const [viewBefore, viewAfter] = [viewThrough(trial.before, model), viewThrough(trial.after, model)];
  const changes: TrafficChange[] = [];
  for (const { before, after } of hosts) {
    const isCompared = before && after && mayDiffer(before, after);
    const old =
      before && takesTraffic(before) ? yield* stateOfHost(before, viewBefore, isCompared) : undefined;
    const next = after && takesTraffic(after) ? yield* stateOfHost(after, viewAfter, isCompared) : undefined;
    for (const change of yield* changesOnHost(old, next)) changes.push(change);
  }
  return changes;
}

function viewThrough(peek: Peek, { listeners, keyPairs, caBundles, hasEndpoints }: Model): TrafficView {
  return {
    model: {
      listeners: { peek: (key) => peek(listeners, key) },
      keyPairs: { peek: (key) => peek(keyPairs, key) },
      caBundles: { peek: (key) => peek(caBundles, key) },
    },
    hasEndpoints: ({ endpoints }) => peek(hasEndpoints, endpoints) ?? false,
  };
}

/** A route that has not changed is the same object in both. One that has may hide or join others of the same path. */
function mayDiffer(before: Host, after: Host): ((route: Route) => boolean) | undefined {
  if (!dequal(sharedByRoutes(before), sharedByRoutes(after))) return undefined;
  const positions = positionsIn(before.routes, after.routes);
  const changed = [...itemsGone(before.routes, positions), ...itemsNew(after.routes, positions)];
  const paths = new Set(changed.map(({ match }) => match.path.value));
  return ({ match }) => paths.has(match.path.value);
}

function sharedByRoutes(host: Host): unknown {
  return [takesTraffic(host), hasTls(host), host.policy, host.https?.termination, host.http?.termination];
}

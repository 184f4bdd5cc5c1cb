import { resourceKey } from "../proto/resource.ts";
import type { Connection, Delivery } from "./delivery.ts";

const MOST_LISTED = 50;

/** This replica's Envoys, for people. It holds names and Envoy's cleaned words, and no resource's content. */
export function describeFleet(delivery: Delivery): object {
  const { vanished } = delivery.roll;
  return { envoys: [...delivery.connections].map(describeConnection), vanished };
}

function describeConnection({ stream, cohort, hasCaughtUp }: Connection): object {
  const { quarantine } = cohort;
  return {
    id: stream.peer.id,
    version: stream.peer.version,
    fleet: cohort.fleet,
    state: hasCaughtUp ? "connected" : "joining",
    lagSeconds: Math.round(stream.lag) / 1000,
    lagsOn: [...new Set([...stream.unanswered()].map(resourceKey))].slice(0, MOST_LISTED),
    refused: [...stream.refusals()].map((refusal) => ({
      resource: resourceKey(refusal),
      reason: refusal.message,
    })),
    quarantined: quarantine.rejections.map(({ host, message }) => ({
      host: host.slice(cohort.fleet.length + 1),
      reason: message,
    })),
    droppedSettings: cohort.droppedSettings ?? [],
  };
}

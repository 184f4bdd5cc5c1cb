import { resourceKey } from "../proto/resource.ts";
import type { Connection, Delivery } from "./delivery.ts";

const MAX_LISTED = 50;

/** This replica's Envoys, for /debug/fleet. It has names and redacted NACK messages, and no resource's content. */
export function describeFleet(delivery: Delivery): object {
  const { vanished } = delivery.envoyList;
  return { envoys: [...delivery.connections].map(describeConnection), vanished };
}

function describeConnection({ stream, group, hasCaughtUp }: Connection): object {
  const { quarantine } = group;
  return {
    id: stream.peer.id,
    version: stream.peer.version,
    fleet: group.fleet,
    state: hasCaughtUp ? "connected" : "joining",
    ...(group.view.joinsShards && { tlsShards: "waiting for every Envoy to have a new bootstrap" }),
    lagSeconds: Math.round(stream.lag) / 1000,
    lagsOn: [...new Set([...stream.unanswered()].map(resourceKey))].slice(0, MAX_LISTED),
    refused: [...stream.nacks()].map((nack) => ({
      resource: resourceKey(nack),
      reason: nack.message,
    })),
    quarantined: quarantine.rejections.map(({ host, message }) => ({
      host: host.slice(group.fleet.length + 1),
      reason: message,
    })),
    droppedSettings: group.droppedSettings ?? [],
  };
}

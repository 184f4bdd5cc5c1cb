import { type Message, serviceDefinition } from "../../proto/index.ts";

export type StatusMessage = Message<"bulkhead.v1.Account">;
export type Receipt = Message<"bulkhead.v1.Receipt">;

export const replicasService = serviceDefinition("bulkhead.v1.Replicas");

/** A follower reports at least this often, and the leader answers each time. */
export const HEARTBEAT = 500;

/** After this long without a message, either side considers the other gone. */
export const SILENCE = 5000;

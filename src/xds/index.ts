export { Keyring } from "./credentials.ts";
export { type Audience, endCall, XdsServer } from "./server.ts";
export { EnvoyStream, StreamClosed, type StreamObserver } from "./stream.ts";
export type { Peer, Refusal, ResourceView } from "./view.ts";
export type { Wire } from "./wire.ts";

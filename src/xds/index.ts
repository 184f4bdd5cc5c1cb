export { Keyring } from "./credentials.ts";
export { endCall, type StreamHandler, XdsServer } from "./server.ts";
export { EnvoyStream, StreamClosed, type StreamObserver } from "./stream.ts";
export type { Nack, Peer, ResourceView } from "./view.ts";
export type { Wire } from "./wire.ts";

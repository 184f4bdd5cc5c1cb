/** `setting` is a key of the configuration file, or a `--flag`. */
export function describeSetting(setting: string): string {
  return setting.startsWith("--")
    ? `Does what the flag \`${setting}\` of \`bulkhead serve\` does.`
    : `Does what the key \`${setting}\` of the configuration file does.`;
}

/** The fields of a ContourConfiguration's spec that only hold other fields. */
export const GROUPS: Readonly<Record<string, string>> = {
  xdsServer: "Where the controller listens for Envoys.",
  "xdsServer.tls": "The certificates for the connections between the controller and its Envoys.",
  debug: "Where the controller serves its debug pages.",
  health: "Where the controller answers liveness and readiness probes.",
  metrics: "Where the controller serves its metrics.",
  "metrics.tls": "Serves the controller's metrics over HTTPS.",
  ingress: "Which ingress classes are served, and which address their status shows.",
  httpproxy: "Rules that hold for all HTTPProxies.",
  gateway: "Settings for Gateway API.",
  policy: "Headers to set or remove on every route.",
  globalExtAuth: "An authorization server that checks the requests of all hosts.",
  rateLimitService: "The service that counts global rate limits.",
  tracing: "Where Envoy sends traces, and what they contain.",
  accessLogService: "A gRPC service that receives Envoy's access logs.",
  envoy: "Settings of the Envoys.",
  "envoy.service": "The Service in front of the Envoys, whose address is written into status.",
  "envoy.http": "Envoy's listener for plain HTTP.",
  "envoy.https": "Envoy's listener for HTTPS.",
  "envoy.health": "Where Envoy answers readiness probes.",
  "envoy.omEnforcedHealth": "One more health listener, which fails while Envoy is overloaded.",
  "envoy.metrics": "Where Envoy serves its metrics.",
  "envoy.metrics.tls": "Serves Envoy's metrics over HTTPS.",
  "envoy.logging": "The format and the level of Envoy's access log.",
  "envoy.network": "How Envoy treats the proxies in front of it, and where its admin pages are.",
  "envoy.timeouts": "The time limits for all connections and requests.",
  "envoy.cluster": "How Envoy connects to backends.",
  "envoy.cluster.upstreamTLS": "The TLS versions and ciphers that Envoy offers to backends.",
  "envoy.cluster.circuitBreakers": "The default limits on connections and requests to one backend.",
  "envoy.listener": "How Envoy treats the connections of clients.",
  "envoy.listener.compression": "How Envoy compresses responses.",
  "envoy.listener.tls": "The TLS versions and ciphers that Envoy accepts from clients.",
  "envoy.listener.socketOptions": "The options of Envoy's listening sockets.",
};

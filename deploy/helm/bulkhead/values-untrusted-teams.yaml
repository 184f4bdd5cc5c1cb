# For a cluster of teams that do not trust each other; see docs/platform-teams/many-teams.md.
# Create the HostGrants first: with these values, a name that has none is not served.
config:
  hosts:
    ungranted: Denied
  network:
    # A Host with a trailing dot is then served and protected as the name without it.
    strip-trailing-host-dot: true
    # Some backends read X_User as X-User.
    headers-with-underscores: drop
  limits:
    features:
      # These reach other teams' objects or addresses.
      crossNamespaceInclude: deny
      crossNamespaceExtensionService: deny
      remoteJWKS: deny
      externalName: deny
      lua: deny
    timeouts:
      response: { max: 5m }
      idle: { max: 1h }
      idleConnection: { max: 1h }
      perTry: { min: 50ms }
      authorization: { max: 5s }
      jwks: { max: 5s }
      jwksCache: { min: 1m }
      healthCheck: { max: 5s }
      healthCheckInterval: { min: 5s }
    retries: { max: 3 }
    authorizationBodyBytes: { max: 65536 }
    circuitBreakers: { max: 1024 }
    internalRedirects: { max: 3 }
    mirrors: { max: 1 }
    gatewayReplicas: { max: 5 }
    # Exceptions go here, such as for a platform team whose roots include other teams' HTTPProxies:
    #   platform: { features: { crossNamespaceInclude: allow } }
    namespaces: {}

# Only Envoys reach xDS. It needs a network plugin that enforces NetworkPolicies.
networkPolicy:
  enabled: true

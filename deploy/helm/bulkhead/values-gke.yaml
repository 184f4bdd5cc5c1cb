# Google Kubernetes Engine 1.33.1 or later, with an external passthrough Network Load Balancer; see docs/platform-teams/platforms.md.
envoy:
  service:
    loadBalancerClass: networking.gke.io/l4-regional-external
    annotations:
      # A node with two Envoys gets twice the connections.
      networking.gke.io/weighted-load-balancing: pods-per-node

config:
  gateway:
    # The same for each Gateway's own load balancer.
    parameters:
      serviceAnnotations:
        networking.gke.io/weighted-load-balancing: pods-per-node

rbac:
  # On GKE, system:authenticated is anyone with a Google account. Add your own groups.
  settingsReaders: ["system:serviceaccounts"]

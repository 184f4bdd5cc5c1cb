# Nodes with no load balancer, each of which takes traffic on ports 80 and 443; see docs/platform-teams/platforms.md.
# The namespace needs Pod Security's privileged level, because the other two forbid host ports.
envoy:
  kind: DaemonSet
  hostPorts:
    enabled: true
  service:
    type: ClusterIP
  drain:
    # A node's new Envoy can start only when the old one has gone, so one open websocket must not hold it up for long.
    gracePeriodSeconds: 60

config:
  # The Service has no address for status to show. Name the nodes' addresses, or a DNS name for them:
  # ingress-status-address: edge.example.com
  gateway:
    parameters:
      # A Gateway's own Envoys cannot have host ports, and no load balancer would come.
      serviceType: NodePort

# Azure Kubernetes Service, with a public Standard Load Balancer; see docs/platform-teams/platforms.md.
envoy:
  service:
    annotations:
      # In minutes. The default of 4 would reset quiet websockets and streams.
      service.beta.kubernetes.io/azure-load-balancer-tcp-idle-timeout: "30"
  drain:
    # The load balancer probes every 5 s, and needs two failures.
    delay: 25s

config:
  gateway:
    # The same for each Gateway's own load balancer.
    parameters:
      serviceAnnotations:
        service.beta.kubernetes.io/azure-load-balancer-tcp-idle-timeout: "30"
      # A Gateway's spec.addresses go here, and not into loadBalancerIP.
      addressAnnotation: service.beta.kubernetes.io/azure-load-balancer-ipv4

# Amazon EKS, with a Network Load Balancer from the AWS Load Balancer Controller; see docs/platform-teams/platforms.md.
envoy:
  service:
    loadBalancerClass: service.k8s.aws/nlb
    annotations:
      # The controller's default is internal.
      service.beta.kubernetes.io/aws-load-balancer-scheme: internet-facing
      # Straight to the Pods, with no node port in between.
      service.beta.kubernetes.io/aws-load-balancer-nlb-target-type: ip
      # Envoy sees the client's address, and a draining Envoy's connections are not cut when it fails its health check.
      service.beta.kubernetes.io/aws-load-balancer-target-group-attributes: preserve_client_ip.enabled=true,target_health_state.unhealthy.connection_termination.enabled=false
      # Two Envoys do not cover three zones.
      service.beta.kubernetes.io/aws-load-balancer-attributes: load_balancing.cross_zone.enabled=true
      service.beta.kubernetes.io/aws-load-balancer-healthcheck-protocol: http
      service.beta.kubernetes.io/aws-load-balancer-healthcheck-port: "8002"
      service.beta.kubernetes.io/aws-load-balancer-healthcheck-path: /ready
  drain:
    # The load balancer learns through AWS's API that a Pod is stopping, which is slower than a health check.
    delay: 120s
    gracePeriodSeconds: 420

config:
  gateway:
    # The same for each Gateway's own load balancer. Its Envoys answer /ready on another port.
    parameters:
      serviceAnnotations:
        service.beta.kubernetes.io/aws-load-balancer-scheme: internet-facing
        service.beta.kubernetes.io/aws-load-balancer-nlb-target-type: ip
        service.beta.kubernetes.io/aws-load-balancer-target-group-attributes: preserve_client_ip.enabled=true,target_health_state.unhealthy.connection_termination.enabled=false
        service.beta.kubernetes.io/aws-load-balancer-attributes: load_balancing.cross_zone.enabled=true
        service.beta.kubernetes.io/aws-load-balancer-healthcheck-protocol: http
        service.beta.kubernetes.io/aws-load-balancer-healthcheck-port: "19001"
        service.beta.kubernetes.io/aws-load-balancer-healthcheck-path: /ready
      # A Gateway's spec.addresses go here, and not into loadBalancerIP. AWS takes them only for an internal load balancer.
      addressAnnotation: service.beta.kubernetes.io/aws-load-balancer-private-ipv4-addresses

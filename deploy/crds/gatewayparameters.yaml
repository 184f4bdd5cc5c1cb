---
# Generated from src/api by `npm run generate:deploy`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gatewayparameters.bulkhead.dev
spec:
  group: bulkhead.dev
  names:
    kind: GatewayParameters
    listKind: GatewayParametersList
    plural: gatewayparameters
    singular: gatewayparameters
    shortNames:
      - gwparams
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                replicas:
                  description: How many Envoys. The default is 2. It switches off autoscaling that is inherited, and gives way to an autoscaler of your own.
                  type: integer
                  format: int32
                autoscaling:
                  description: Makes a HorizontalPodAutoscaler, which takes the place of `replicas`.
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch off autoscaling that is inherited. The default is true.
                      type: boolean
                    minReplicas:
                      description: The fewest Envoys. The default is 2.
                      type: integer
                      format: int32
                    maxReplicas:
                      description: The most Envoys. The default is 10.
                      type: integer
                      format: int32
                    targetCPUUtilizationPercentage:
                      description: The share of its CPU request that an Envoy should use, on average. The default is 70.
                      type: integer
                      format: int32
                disruptionBudget:
                  description: Makes a PodDisruptionBudget.
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to do without a budget that is inherited. The default is true.
                      type: boolean
                    maxUnavailable:
                      description: "How many Envoys may be evicted at once: a number, or a percentage such as `25%`. The default is 1. It cannot be 0, which would keep nodes from being drained."
                      anyOf:
                        - type: integer
                        - type: string
                      x-kubernetes-int-or-string: true
                resources:
                  description: Envoy's `cpu`, `memory` and `ephemeral-storage`. Without the chart, the default requests 100m and 128Mi, with a limit of 1Gi. Envoy sheds load to stay below its memory limit.
                  type: object
                  properties:
                    requests:
                      description: What the container is promised.
                      type: object
                      additionalProperties:
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                    limits:
                      description: What it may use at most.
                      type: object
                      additionalProperties:
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                sidecarResources:
                  description: The same for the sidecar. The default requests 50m and 96Mi, with a limit of 256Mi.
                  type: object
                  properties:
                    requests:
                      description: What the container is promised.
                      type: object
                      additionalProperties:
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                    limits:
                      description: What it may use at most.
                      type: object
                      additionalProperties:
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                nodeSelector:
                  description: "The labels that a node must have. `kubernetes.io/os: linux` is added."
                  type: object
                  additionalProperties:
                    type: string
                tolerations:
                  description: The taints that a node may have.
                  type: array
                  items:
                    type: object
                    properties:
                      key:
                        description: The taint's key. Without it, and with `Exists`, every taint.
                        type: string
                      operator:
                        description: "`Equal` or `Exists`."
                        type: string
                      value:
                        description: The taint's value, for `Equal`.
                        type: string
                      effect:
                        description: "`NoSchedule`, `PreferNoSchedule` or `NoExecute`. Without it, all three."
                        type: string
                      tolerationSeconds:
                        description: How long a Pod stays under a `NoExecute` taint.
                        type: integer
                        format: int64
                topologySpreadConstraints:
                  description: How this Gateway's Pods are spread. The default is over nodes and zones, where that is possible. An empty list asks for nothing.
                  type: array
                  items:
                    type: object
                    properties:
                      topologyKey:
                        description: The node label to spread over, such as `topology.kubernetes.io/zone`. It is required.
                        type: string
                      maxSkew:
                        description: By how many Pods two domains may differ. The default is 1.
                        type: integer
                        format: int32
                      whenUnsatisfiable:
                        description: "`ScheduleAnyway` (the default) or `DoNotSchedule`."
                        type: string
                      minDomains:
                        description: Over how many domains the Pods must spread, with `DoNotSchedule`.
                        type: integer
                        format: int32
                      nodeAffinityPolicy:
                        description: "`Honor` (the default) counts only the nodes that `nodeSelector` allows. `Ignore` counts all."
                        type: string
                      nodeTaintsPolicy:
                        description: "`Honor` counts only the nodes whose taints are tolerated. `Ignore` (the default) counts all."
                        type: string
                priorityClassName:
                  description: The Pods' PriorityClass. A Gateway's own parameters may not change it.
                  type: string
                logLevel:
                  description: "Envoy's own: `trace`, `debug`, `info`, `warn` (the default), `error`, `critical` or `off`."
                  type: string
                concurrency:
                  description: Each Envoy's worker threads. The default, 0, is its CPU limit rounded up, and at most one for each 128Mi of its memory limit.
                  type: integer
                  format: int32
                drainSeconds:
                  description: How long a stopping Envoy goes on taking connections, for the load balancer to notice. The default is 15.
                  type: integer
                  format: int32
                image:
                  description: Envoy's image. A Gateway's own parameters may not change it.
                  type: string
                imagePullPolicy:
                  description: "For Envoy's image: `Always`, `IfNotPresent` or `Never`."
                  type: string
                sidecarImagePullPolicy:
                  description: The same for the sidecar's image.
                  type: string
                imagePullSecrets:
                  description: The names of Secrets in each Gateway's own namespace. Bulkhead does not copy them there.
                  type: array
                  items:
                    type: string
                serviceType:
                  description: "`LoadBalancer` (the default), `NodePort` or `ClusterIP`."
                  type: string
                serviceAnnotations:
                  description: Annotations for the Service alone, so a change rolls no Pod. They add to those that are inherited, key by key.
                  type: object
                  additionalProperties:
                    type: string
                externalTrafficPolicy:
                  description: "`Local` (the default), which keeps the client's address, or `Cluster`."
                  type: string
                loadBalancerClass:
                  description: Which load balancer controller serves the Service. A Service that exists keeps its class.
                  type: string
                loadBalancerSourceRanges:
                  description: The CIDR ranges from which the load balancer takes clients.
                  type: array
                  items:
                    type: string
                ipFamilyPolicy:
                  description: "`SingleStack` (the default), `PreferDualStack` or `RequireDualStack`."
                  type: string
                ipFamilies:
                  description: "`IPv4`, `IPv6`, or both in order. The default is the cluster's. A Service that exists keeps its first family."
                  type: array
                  items:
                    type: string
                addressAnnotation:
                  description: The Service annotation that gets the Gateway's `addresses`, with commas between them, such as `metallb.io/loadBalancerIPs`. Without it, the first address goes into `loadBalancerIP`.
                  type: string
                proxyProtocol:
                  description: Whether every TCP connection starts with a PROXY protocol header from the load balancer. The default is the controller's `--use-proxy-protocol`.
                  type: boolean
                numTrustedHops:
                  description: How many proxies in front of Envoy add to `X-Forwarded-For`. The default is the controller's `network.num-trusted-hops`.
                  type: integer
                  format: int32
              description: Each field that a Gateway's parameters set replaces that of its class's, and each of those replaces that of the controller's `gateway.parameters`.
          required:
            - metadata
          description: How the Envoys of a Gateway are run. A GatewayClass or a Gateway names it, and reports any error in its own status.

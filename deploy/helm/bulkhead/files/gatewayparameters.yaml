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
                  description: How many Envoys. The default is 2.
                  type: integer
                  format: int32
                resources:
                  description: Of `cpu`, `memory` and `ephemeral-storage`. The default requests 100m and 128Mi, with a limit of 1Gi. Envoy sheds load to stay below its memory limit.
                  type: object
                  properties:
                    requests:
                      description: What each Envoy is promised.
                      type: object
                      additionalProperties:
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                    limits:
                      description: What each may use at most.
                      type: object
                      additionalProperties:
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                serviceType:
                  description: "`LoadBalancer` (the default), `NodePort` or `ClusterIP`."
                  type: string
                externalTrafficPolicy:
                  description: "`Local` (the default), which keeps the client's address, or `Cluster`."
                  type: string
                nodeSelector:
                  description: The labels that a node must have.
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
                logLevel:
                  description: "Envoy's own: `trace`, `debug`, `info`, `warn` (the default), `error`, `critical` or `off`."
                  type: string
                concurrency:
                  description: Each Envoy's worker threads. The default, 0, leaves the choice to Envoy.
                  type: integer
                  format: int32
                drainSeconds:
                  description: How long a stopping Envoy goes on taking connections, for the load balancer to notice. The default is 15.
                  type: integer
                  format: int32
                image:
                  description: Envoy's image. Only a GatewayClass may set it.
                  type: string
                imagePullSecrets:
                  description: Secrets in each Gateway's namespace. Only a GatewayClass may set them.
                  type: array
                  items:
                    type: string
              description: Each field that a Gateway's parameters set replaces that of its class's.
          required:
            - metadata
          description: How the Envoys of a Gateway are run. A GatewayClass or a Gateway names it, and reports any error in its own status.

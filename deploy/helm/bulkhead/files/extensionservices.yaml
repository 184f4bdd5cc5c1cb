---
# Generated from src/api by `npm run generate:deploy`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: extensionservices.projectcontour.io
spec:
  group: projectcontour.io
  names:
    kind: ExtensionService
    listKind: ExtensionServiceList
    plural: extensionservices
    singular: extensionservice
    shortNames:
      - extensionservice
      - extensionservices
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Valid
          jsonPath: .status.conditions[?(@.type=="Valid")].status
          type: string
        - name: Ready
          jsonPath: .status.conditions[?(@.type=="Ready")].status
          type: string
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
                services:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: A Service in this namespace.
                      port:
                        type: integer
                        minimum: 1
                        maximum: 65536
                        description: One of the Service's ports, by number.
                      weight:
                        description: Its share of the calls. With no weights all endpoints share alike.
                        type: integer
                        format: int32
                    required:
                      - name
                      - port
                  minItems: 1
                  description: Where the server runs.
                protocol:
                  description: HTTP/2 with TLS (the default) or without, or HTTP/1.1, which has TLS only beside `validation`.
                  type: string
                  enum:
                    - h2
                    - h2c
                    - http/1.1
                protocolVersion:
                  description: The version of Envoy's API that the server speaks.
                  type: string
                  enum:
                    - v3
                validation:
                  description: How to verify the server's certificate. Without this, Envoy accepts any certificate.
                  type: object
                  properties:
                    caSecret:
                      type: string
                      minLength: 1
                      maxLength: 317
                      description: "The Secret whose `ca.crt` is trusted: `name`, or `namespace/name` if it is delegated."
                    subjectName:
                      type: string
                      minLength: 1
                      maxLength: 250
                      description: A name that the certificate must carry.
                    subjectNames:
                      description: Names of which the certificate must carry one. The first repeats `subjectName`.
                      type: array
                      items:
                        type: string
                      minItems: 1
                      maxItems: 8
                  required:
                    - caSecret
                    - subjectName
                  x-kubernetes-validations:
                    - rule: "!has(self.subjectNames) || self.subjectNames[0] == self.subjectName"
                      message: the first of subjectNames must be the same as subjectName
                loadBalancerPolicy:
                  description: How an endpoint is chosen. Nothing is hashed here.
                  type: object
                  properties:
                    strategy:
                      description: RoundRobin (the default), WeightedLeastRequest, Random, Cookie or RequestHash.
                      type: string
                    requestHashPolicies:
                      description: What RequestHash hashes, in order.
                      type: array
                      items:
                        type: object
                        properties:
                          headerHashOptions:
                            description: Hashes a request header.
                            type: object
                            properties:
                              headerName:
                                type: string
                                minLength: 1
                                description: The header's name.
                            required:
                              - headerName
                          queryParameterHashOptions:
                            description: Hashes a query parameter.
                            type: object
                            properties:
                              parameterName:
                                type: string
                                minLength: 1
                                description: The parameter's name.
                            required:
                              - parameterName
                          hashSourceIP:
                            description: Hashes the client's address.
                            type: boolean
                          terminal:
                            description: Skips the later entries if this one yields a hash.
                            type: boolean
                timeoutPolicy:
                  description: "`response` bounds each authorization or rate limit call."
                  type: object
                  properties:
                    response:
                      description: How long the backend has for its whole response. The default is 15s.
                      type: string
                      pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+|infinity|infinite)$
                    idle:
                      description: How long a request may go with no data either way. If absent, 5m, or a longer `response` that is not infinity.
                      type: string
                      pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+|infinity|infinite)$
                    idleConnection:
                      description: How long an unused connection to the backend stays open. 1h if absent.
                      type: string
                      pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+|infinity|infinite)$
                circuitBreakerPolicy:
                  description: Limits on what one Envoy sends to the server at once.
                  type: object
                  properties:
                    maxConnections:
                      description: The most connections from one Envoy.
                      type: integer
                      format: int32
                    perHostMaxConnections:
                      description: The most connections from one Envoy to one endpoint.
                      type: integer
                      format: int32
                    maxPendingRequests:
                      description: The most calls that may wait for a connection.
                      type: integer
                      format: int32
                    maxRequests:
                      description: The most calls in flight.
                      type: integer
                      format: int32
                    maxRetries:
                      description: The most retries in flight.
                      type: integer
                      format: int32
              required:
                - services
              description: Where the server runs, and how Envoy calls it.
            status:
              default:
                observedGeneration: -1
              type: object
              properties:
                observedGeneration:
                  description: The generation of the object that this status is about, or -1 before Bulkhead has seen it.
                  type: integer
                  format: int64
                conditions:
                  description: "`Valid` lists every fault. `Ready` says that Envoy has it, with endpoints."
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        maxLength: 316
                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                        description: What the condition is about, such as `Ready`.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether the condition is true.
                      reason:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                        description: The cause as one stable word, for alerts and scripts.
                      message:
                        type: string
                        maxLength: 32768
                        description: The cause in a sentence, for people.
                      observedGeneration:
                        description: The generation of the object that this condition is about.
                        type: integer
                        format: int64
                        minimum: 0
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When `status` last changed.
                      errors:
                        description: Every fault, each with its field's path.
                        type: array
                        items:
                          type: object
                          properties:
                            type:
                              type: string
                              maxLength: 316
                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                              description: What the condition is about, such as `Ready`.
                            status:
                              type: string
                              enum:
                                - "True"
                                - "False"
                                - Unknown
                              description: Whether the condition is true.
                            reason:
                              type: string
                              minLength: 1
                              maxLength: 1024
                              pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                              description: The cause as one stable word, for alerts and scripts.
                            message:
                              type: string
                              maxLength: 32768
                              description: The cause in a sentence, for people.
                          required:
                            - type
                            - status
                            - reason
                            - message
                      warnings:
                        description: Problems that do not make the object invalid, each with its field's path.
                        type: array
                        items:
                          type: object
                          properties:
                            type:
                              type: string
                              maxLength: 316
                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                              description: What the condition is about, such as `Ready`.
                            status:
                              type: string
                              enum:
                                - "True"
                                - "False"
                                - Unknown
                              description: Whether the condition is true.
                            reason:
                              type: string
                              minLength: 1
                              maxLength: 1024
                              pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                              description: The cause as one stable word, for alerts and scripts.
                            message:
                              type: string
                              maxLength: 32768
                              description: The cause in a sentence, for people.
                          required:
                            - type
                            - status
                            - reason
                            - message
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
              description: Whether Envoy can call the server.
          required:
            - metadata
          description: "A server that Envoy calls: for authorization, rate limits, traces or access logs."

---
# Generated from src/api by `npm run generate:deploy`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: hostgrants.bulkhead.dev
spec:
  group: bulkhead.dev
  names:
    kind: HostGrant
    listKind: HostGrantList
    plural: hostgrants
    singular: hostgrant
    shortNames:
      - hgrant
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Hostnames
          jsonPath: .spec.hostnames
          type: string
        - name: Namespaces
          jsonPath: .spec.namespaces
          type: string
        - name: Accepted
          jsonPath: .status.conditions[?(@.type=="Accepted")].status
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
                hostnames:
                  type: array
                  items:
                    type: string
                    maxLength: 254
                    pattern: ^(\*|(\*\.)?[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*\.?)$
                  minItems: 1
                  description: A wildcard covers any depth. `*` alone covers every name, and rules without a host.
                namespaces:
                  description: The namespaces that may use them. `*` stands for all.
                  type: array
                  items:
                    type: string
                namespaceSelector:
                  description: Namespaces with these labels may use them too.
                  type: object
                  properties:
                    matchLabels:
                      description: Each label must have this value.
                      type: object
                      additionalProperties:
                        type: string
                    matchExpressions:
                      description: All of these must match.
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            type: string
                            description: The label to test.
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            description: How to test it.
                          values:
                            description: For `In` and `NotIn`.
                            type: array
                            items:
                              type: string
                        required:
                          - key
                          - operator
              required:
                - hostnames
              description: The most specific hostname among all grants decides. Grants of the same hostname add up.
            status:
              type: object
              properties:
                conditions:
                  description: "`Accepted` is False if a part of the grant is invalid."
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        maxLength: 316
                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                        description: What is being judged.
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
                        description: The generation that was judged.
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
                              description: What is being judged.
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
                        description: What deserves a look but is no fault of this object.
                        type: array
                        items:
                          type: object
                          properties:
                            type:
                              type: string
                              maxLength: 316
                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                              description: What is being judged.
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
              description: Written by Bulkhead.
          required:
            - metadata
            - spec
          description: Gives host names to namespaces. No object of another namespace may use them.

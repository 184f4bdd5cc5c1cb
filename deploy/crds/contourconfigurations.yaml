---
# Generated from src/api by `npm run generate:deploy`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: contourconfigurations.projectcontour.io
spec:
  group: projectcontour.io
  names:
    kind: ContourConfiguration
    listKind: ContourConfigurationList
    plural: contourconfigurations
    singular: contourconfiguration
    shortNames:
      - contourconfig
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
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
                xdsServer:
                  type: object
                  properties:
                    address:
                      description: As `--xds-address` in the manual.
                      type: string
                    port:
                      description: As `--xds-port` in the manual.
                      type: integer
                    tls:
                      type: object
                      properties:
                        caFile:
                          description: As `--contour-cafile` in the manual.
                          type: string
                        certFile:
                          description: As `--contour-cert-file` in the manual.
                          type: string
                        keyFile:
                          description: As `--contour-key-file` in the manual.
                          type: string
                        insecure:
                          description: As `--insecure` in the manual.
                          type: boolean
                debug:
                  type: object
                  properties:
                    address:
                      description: As `--debug-http-address` in the manual.
                      type: string
                    port:
                      description: As `--debug-http-port` in the manual.
                      type: integer
                health:
                  type: object
                  properties:
                    address:
                      description: As `--health-address` in the manual.
                      type: string
                    port:
                      description: As `--health-port` in the manual.
                      type: integer
                metrics:
                  type: object
                  properties:
                    address:
                      description: As `metrics.contour.address` in the manual.
                      type: string
                    port:
                      description: As `metrics.contour.port` in the manual.
                      type: integer
                    tls:
                      type: object
                      properties:
                        caFile:
                          description: As `metrics.contour.ca-certificate-path` in the manual.
                          type: string
                        certFile:
                          description: As `metrics.contour.server-certificate-path` in the manual.
                          type: string
                        keyFile:
                          description: As `metrics.contour.server-key-path` in the manual.
                          type: string
                ingress:
                  type: object
                  properties:
                    classNames:
                      description: As `--ingress-class-name` in the manual.
                      type: array
                      items:
                        type: string
                    statusAddress:
                      description: As `ingress-status-address` in the manual.
                      type: string
                httpproxy:
                  type: object
                  properties:
                    rootNamespaces:
                      description: As `--root-namespaces` in the manual.
                      type: array
                      items:
                        type: string
                    disablePermitInsecure:
                      description: As `disablePermitInsecure` in the manual.
                      type: boolean
                    fallbackCertificate:
                      description: As `tls.fallback-certificate` in the manual.
                      type: object
                      properties:
                        namespace:
                          type: string
                          description: Its namespace.
                        name:
                          type: string
                          description: Its name.
                      required:
                        - namespace
                        - name
                gateway:
                  type: object
                  properties:
                    gatewayRef:
                      description: As `gateway.gatewayRef` in the manual.
                      type: object
                      properties:
                        namespace:
                          type: string
                          description: Its namespace.
                        name:
                          type: string
                          description: Its name.
                      required:
                        - namespace
                        - name
                enableExternalNameService:
                  description: As `enableExternalNameService` in the manual.
                  type: boolean
                featureFlags:
                  description: As `featureFlags` in the manual.
                  type: array
                  items:
                    type: string
                policy:
                  type: object
                  properties:
                    applyToIngress:
                      description: As `policy.applyToIngress` in the manual.
                      type: boolean
                    requestHeaders:
                      description: As `policy.request-headers` in the manual.
                      type: object
                      properties:
                        set:
                          description: Values by name.
                          type: object
                          additionalProperties:
                            type: string
                        remove:
                          description: Names.
                          type: array
                          items:
                            type: string
                    responseHeaders:
                      description: As `policy.response-headers` in the manual.
                      type: object
                      properties:
                        set:
                          description: Values by name.
                          type: object
                          additionalProperties:
                            type: string
                        remove:
                          description: Names.
                          type: array
                          items:
                            type: string
                globalExtAuth:
                  type: object
                  properties:
                    extensionRef:
                      description: As `globalExtAuth.extensionService` in the manual.
                      type: object
                      properties:
                        apiVersion:
                          description: Only `projectcontour.io/v1alpha1` is known.
                          type: string
                          minLength: 1
                        name:
                          description: The ExtensionService's name.
                          type: string
                          minLength: 1
                        namespace:
                          description: Its namespace, if it is not this one.
                          type: string
                          minLength: 1
                    serviceType:
                      description: As `globalExtAuth.serviceType` in the manual.
                      type: string
                      enum:
                        - grpc
                        - http
                    httpSettings:
                      description: As `globalExtAuth.httpSettings` in the manual.
                      type: object
                      properties:
                        pathPrefix:
                          description: Goes in front of the request's path in each check.
                          type: string
                        allowedAuthorizationHeaders:
                          description: The request headers that the server sees, beside Host and Authorization.
                          type: array
                          items:
                            type: object
                            properties:
                              exact:
                                description: The whole name.
                                type: string
                              prefix:
                                description: How the name starts.
                                type: string
                              suffix:
                                description: How the name ends.
                                type: string
                              contains:
                                description: Any part of the name.
                                type: string
                              ignoreCase:
                                description: "Changes nothing: names are always compared without regard to letter case."
                                type: boolean
                        allowedUpstreamHeaders:
                          description: The headers of its approval that the backend gets.
                          type: array
                          items:
                            type: object
                            properties:
                              exact:
                                description: The whole name.
                                type: string
                              prefix:
                                description: How the name starts.
                                type: string
                              suffix:
                                description: How the name ends.
                                type: string
                              contains:
                                description: Any part of the name.
                                type: string
                              ignoreCase:
                                description: "Changes nothing: names are always compared without regard to letter case."
                                type: boolean
                    authPolicy:
                      description: As `globalExtAuth.authPolicy` in the manual.
                      type: object
                      properties:
                        disabled:
                          description: Lets requests through without asking the authorization server.
                          type: boolean
                        context:
                          description: Pairs that go to the server with each check. A route's are laid over the host's.
                          type: object
                          additionalProperties:
                            type: string
                    responseTimeout:
                      description: As `globalExtAuth.responseTimeout` in the manual.
                      type: string
                      pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+|infinity|infinite)$
                    failOpen:
                      description: As `globalExtAuth.failOpen` in the manual.
                      type: boolean
                    withRequestBody:
                      description: As `globalExtAuth.withRequestBody` in the manual.
                      type: object
                      properties:
                        maxRequestBytes:
                          default: 1024
                          description: How much of a body Envoy buffers.
                          type: integer
                          format: int32
                          minimum: 1
                        allowPartialMessage:
                          description: Checks the start of a longer body, where otherwise it gets 413.
                          type: boolean
                        packAsBytes:
                          description: Sends the body as bytes, not as UTF-8 text.
                          type: boolean
                rateLimitService:
                  type: object
                  properties:
                    extensionService:
                      description: As `rateLimitService.extensionService` in the manual.
                      type: object
                      properties:
                        namespace:
                          type: string
                          description: Its namespace.
                        name:
                          type: string
                          description: Its name.
                      required:
                        - namespace
                        - name
                    domain:
                      description: As `rateLimitService.domain` in the manual.
                      type: string
                    failOpen:
                      description: As `rateLimitService.failOpen` in the manual.
                      type: boolean
                    enableXRateLimitHeaders:
                      description: As `rateLimitService.enableXRateLimitHeaders` in the manual.
                      type: boolean
                    enableResourceExhaustedCode:
                      description: As `rateLimitService.enableResourceExhaustedCode` in the manual.
                      type: boolean
                    defaultGlobalRateLimitPolicy:
                      description: As `rateLimitService.defaultGlobalRateLimitPolicy` in the manual.
                      type: object
                      properties:
                        descriptors:
                          description: What the service is told about a request.
                          type: array
                          items:
                            type: object
                            properties:
                              entries:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    genericKey:
                                      description: A constant.
                                      type: object
                                      properties:
                                        key:
                                          description: The entry's key. `generic_key` if absent.
                                          type: string
                                        value:
                                          type: string
                                          minLength: 1
                                          description: The entry's value.
                                      required:
                                        - value
                                    requestHeader:
                                      description: The value of a request header.
                                      type: object
                                      properties:
                                        headerName:
                                          type: string
                                          minLength: 1
                                          description: The header that gives the value.
                                        descriptorKey:
                                          type: string
                                          minLength: 1
                                          description: The entry's key.
                                      required:
                                        - headerName
                                        - descriptorKey
                                    requestHeaderValueMatch:
                                      description: A constant, if headers match.
                                      type: object
                                      properties:
                                        headers:
                                          description: Tests that must all pass to count as a match.
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              name:
                                                type: string
                                                description: The header to test. Its letter case does not matter.
                                              present:
                                                description: Matches if the request has the header, whatever its value.
                                                type: boolean
                                              notpresent:
                                                description: Matches if the request lacks the header.
                                                type: boolean
                                              contains:
                                                description: Matches if the value contains this text.
                                                type: string
                                              notcontains:
                                                description: Matches if the value does not contain this text.
                                                type: string
                                              exact:
                                                description: Matches if the value is this text.
                                                type: string
                                              notexact:
                                                description: Matches if the value is any other text.
                                                type: string
                                              regex:
                                                description: Matches if this RE2 expression matches the whole value.
                                                type: string
                                              ignoreCase:
                                                description: Compares text without regard to letter case. A regex is not affected.
                                                type: boolean
                                              treatMissingAsEmpty:
                                                description: Lets `notcontains` and `notexact` match a request that lacks the header.
                                                type: boolean
                                            required:
                                              - name
                                          minItems: 1
                                        expectMatch:
                                          default: true
                                          description: False makes the entry when they do not match.
                                          type: boolean
                                        value:
                                          type: string
                                          minLength: 1
                                          description: The entry's value.
                                      required:
                                        - value
                                    remoteAddress:
                                      description: The client's address.
                                      type: object
                                minItems: 1
                                description: The descriptor's parts, each of one kind.
                            required:
                              - entries
                          minItems: 1
                        disabled:
                          description: Opts out of the default policy in the controller's configuration.
                          type: boolean
                tracing:
                  type: object
                  properties:
                    extensionService:
                      description: As `tracing.extensionService` in the manual.
                      type: object
                      properties:
                        namespace:
                          type: string
                          description: Its namespace.
                        name:
                          type: string
                          description: Its name.
                      required:
                        - namespace
                        - name
                    serviceName:
                      description: As `tracing.serviceName` in the manual.
                      type: string
                    includePodDetail:
                      description: As `tracing.includePodDetail` in the manual.
                      type: boolean
                    overallSampling:
                      description: As `tracing.overallSampling` in the manual.
                      type: string
                    maxPathTagLength:
                      description: As `tracing.maxPathTagLength` in the manual.
                      type: integer
                      format: int32
                    customTags:
                      description: As `tracing.customTags` in the manual.
                      type: array
                      items:
                        type: object
                        properties:
                          tagName:
                            type: string
                            description: Its name.
                          literal:
                            description: Its value.
                            type: string
                          requestHeaderName:
                            description: The header that gives its value.
                            type: string
                        required:
                          - tagName
                accessLogService:
                  type: object
                  properties:
                    extensionService:
                      description: As `accessLogService.extensionService` in the manual.
                      type: object
                      properties:
                        namespace:
                          type: string
                          description: Its namespace.
                        name:
                          type: string
                          description: Its name.
                      required:
                        - namespace
                        - name
                    logName:
                      description: As `accessLogService.logName` in the manual.
                      type: string
                envoy:
                  type: object
                  properties:
                    clientCertificate:
                      description: As `tls.envoy-client-certificate` in the manual.
                      type: object
                      properties:
                        namespace:
                          type: string
                          description: Its namespace.
                        name:
                          type: string
                          description: Its name.
                      required:
                        - namespace
                        - name
                    defaultHTTPVersions:
                      description: As `default-http-versions` in the manual.
                      type: array
                      items:
                        type: string
                    service:
                      type: object
                      properties:
                        name:
                          description: As `envoy-service-name` in the manual.
                          type: string
                        namespace:
                          description: As `envoy-service-namespace` in the manual.
                          type: string
                    http:
                      type: object
                      properties:
                        address:
                          description: As `--envoy-service-http-address` in the manual.
                          type: string
                        port:
                          description: As `--envoy-service-http-port` in the manual.
                          type: integer
                        accessLog:
                          description: As `--envoy-http-access-log` in the manual.
                          type: string
                    https:
                      type: object
                      properties:
                        address:
                          description: As `--envoy-service-https-address` in the manual.
                          type: string
                        port:
                          description: As `--envoy-service-https-port` in the manual.
                          type: integer
                        accessLog:
                          description: As `--envoy-https-access-log` in the manual.
                          type: string
                    health:
                      type: object
                      properties:
                        address:
                          description: As `--stats-address` in the manual.
                          type: string
                        port:
                          description: As `--stats-port` in the manual.
                          type: integer
                    omEnforcedHealth:
                      type: object
                      properties:
                        address:
                          description: As `omEnforcedHealthListener.address` in the manual.
                          type: string
                        port:
                          description: As `omEnforcedHealthListener.port` in the manual.
                          type: integer
                    metrics:
                      type: object
                      properties:
                        address:
                          description: As `metrics.envoy.address` in the manual.
                          type: string
                        port:
                          description: As `metrics.envoy.port` in the manual.
                          type: integer
                        tls:
                          type: object
                          properties:
                            caFile:
                              description: As `metrics.envoy.ca-certificate-path` in the manual.
                              type: string
                            certFile:
                              description: As `metrics.envoy.server-certificate-path` in the manual.
                              type: string
                            keyFile:
                              description: As `metrics.envoy.server-key-path` in the manual.
                              type: string
                    logging:
                      type: object
                      properties:
                        accessLogFormat:
                          description: As `accesslog-format` in the manual.
                          type: string
                        accessLogFormatString:
                          description: As `accesslog-format-string` in the manual.
                          type: string
                        accessLogJSONFields:
                          description: As `json-fields` in the manual.
                          type: array
                          items:
                            type: string
                        accessLogLevel:
                          description: As `accesslog-level` in the manual.
                          type: string
                    network:
                      type: object
                      properties:
                        adminPort:
                          description: As `network.admin-port` in the manual.
                          type: integer
                        numTrustedHops:
                          description: As `network.num-trusted-hops` in the manual.
                          type: integer
                          format: int32
                        stripTrailingHostDot:
                          description: As `network.strip-trailing-host-dot` in the manual.
                          type: boolean
                    timeouts:
                      type: object
                      properties:
                        connectTimeout:
                          description: As `timeouts.connect-timeout` in the manual.
                          type: string
                        connectionIdleTimeout:
                          description: As `timeouts.connection-idle-timeout` in the manual.
                          type: string
                        connectionShutdownGracePeriod:
                          description: As `timeouts.connection-shutdown-grace-period` in the manual.
                          type: string
                        delayedCloseTimeout:
                          description: As `timeouts.delayed-close-timeout` in the manual.
                          type: string
                        maxConnectionDuration:
                          description: As `timeouts.max-connection-duration` in the manual.
                          type: string
                        requestTimeout:
                          description: As `timeouts.request-timeout` in the manual.
                          type: string
                        streamIdleTimeout:
                          description: As `timeouts.stream-idle-timeout` in the manual.
                          type: string
                    cluster:
                      type: object
                      properties:
                        maxRequestsPerConnection:
                          description: As `cluster.max-requests-per-connection` in the manual.
                          type: integer
                          format: int32
                        per-connection-buffer-limit-bytes:
                          description: As `cluster.per-connection-buffer-limit-bytes` in the manual.
                          type: integer
                          format: int32
                        dnsLookupFamily:
                          description: As `cluster.dns-lookup-family` in the manual.
                          type: string
                        upstreamTLS:
                          type: object
                          properties:
                            minimumProtocolVersion:
                              description: As `cluster.upstream-tls.minimum-protocol-version` in the manual.
                              type: string
                            maximumProtocolVersion:
                              description: As `cluster.upstream-tls.maximum-protocol-version` in the manual.
                              type: string
                            cipherSuites:
                              description: As `cluster.upstream-tls.cipher-suites` in the manual.
                              type: array
                              items:
                                type: string
                        circuitBreakers:
                          type: object
                          properties:
                            maxConnections:
                              description: As `cluster.circuit-breakers.max-connections` in the manual.
                              type: integer
                              format: int32
                            maxPendingRequests:
                              description: As `cluster.circuit-breakers.max-pending-requests` in the manual.
                              type: integer
                              format: int32
                            maxRequests:
                              description: As `cluster.circuit-breakers.max-requests` in the manual.
                              type: integer
                              format: int32
                            maxRetries:
                              description: As `cluster.circuit-breakers.max-retries` in the manual.
                              type: integer
                              format: int32
                            perHostMaxConnections:
                              description: As `cluster.circuit-breakers.per-host-max-connections` in the manual.
                              type: integer
                              format: int32
                    listener:
                      type: object
                      properties:
                        compression:
                          type: object
                          properties:
                            algorithm:
                              description: As `compression.algorithm` in the manual.
                              type: string
                        disableAllowChunkedLength:
                          description: As `disableAllowChunkedLength` in the manual.
                          type: boolean
                        disableMergeSlashes:
                          description: As `disableMergeSlashes` in the manual.
                          type: boolean
                        serverHeaderTransformation:
                          description: As `serverHeaderTransformation` in the manual.
                          type: string
                        tls:
                          type: object
                          properties:
                            minimumProtocolVersion:
                              description: As `tls.minimum-protocol-version` in the manual.
                              type: string
                            maximumProtocolVersion:
                              description: As `tls.maximum-protocol-version` in the manual.
                              type: string
                            cipherSuites:
                              description: As `tls.cipher-suites` in the manual.
                              type: array
                              items:
                                type: string
                        useProxyProtocol:
                          description: As `--use-proxy-protocol` in the manual.
                          type: boolean
                        maxRequestsPerConnection:
                          description: As `listener.max-requests-per-connection` in the manual.
                          type: integer
                          format: int32
                        per-connection-buffer-limit-bytes:
                          description: As `listener.per-connection-buffer-limit-bytes` in the manual.
                          type: integer
                          format: int32
                        connectionBalancer:
                          description: As `listener.connection-balancer` in the manual.
                          type: string
                        maxConnectionsPerListener:
                          description: As `listener.max-connections-per-listener` in the manual.
                          type: integer
                          format: int32
                        socketOptions:
                          type: object
                          properties:
                            tos:
                              description: As `listener.socket-options.tos` in the manual.
                              type: integer
                              format: int32
                            trafficClass:
                              description: As `listener.socket-options.traffic-class` in the manual.
                              type: integer
                              format: int32
                        httpMaxConcurrentStreams:
                          description: As `listener.http2-max-concurrent-streams` in the manual.
                          type: integer
                          format: int32
                        maxRequestsPerIOCycle:
                          description: As `listener.max-requests-per-io-cycle` in the manual.
                          type: integer
                          format: int32
                limits:
                  description: As `limits` in the manual.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                ready:
                  description: As `ready` in the manual.
                  type: object
                  additionalProperties:
                    type: string
                onInvalid:
                  description: As `on-invalid` in the manual.
                  type: string
              description: The settings.
            status:
              type: object
              properties:
                conditions:
                  description: Left to other controllers.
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
              description: Bulkhead writes nothing here. A fault stops its start, and is in its log.
          required:
            - metadata
            - spec
          description: An alternative to the configuration file. It is read once, at startup.

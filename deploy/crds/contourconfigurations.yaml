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
                  description: Where the controller listens for Envoys.
                  type: object
                  properties:
                    address:
                      description: Does what the flag `--xds-address` of `bulkhead serve` does.
                      type: string
                    port:
                      description: Does what the flag `--xds-port` of `bulkhead serve` does.
                      type: integer
                    tls:
                      description: The certificates for the connections between the controller and its Envoys.
                      type: object
                      properties:
                        caFile:
                          description: Does what the flag `--contour-cafile` of `bulkhead serve` does.
                          type: string
                        certFile:
                          description: Does what the flag `--contour-cert-file` of `bulkhead serve` does.
                          type: string
                        keyFile:
                          description: Does what the flag `--contour-key-file` of `bulkhead serve` does.
                          type: string
                        insecure:
                          description: Does what the flag `--insecure` of `bulkhead serve` does.
                          type: boolean
                debug:
                  description: Where the controller serves its debug pages.
                  type: object
                  properties:
                    address:
                      description: Does what the flag `--debug-http-address` of `bulkhead serve` does.
                      type: string
                    port:
                      description: Does what the flag `--debug-http-port` of `bulkhead serve` does.
                      type: integer
                health:
                  description: Where the controller answers liveness and readiness probes.
                  type: object
                  properties:
                    address:
                      description: Does what the flag `--health-address` of `bulkhead serve` does.
                      type: string
                    port:
                      description: Does what the flag `--health-port` of `bulkhead serve` does.
                      type: integer
                metrics:
                  description: Where the controller serves its metrics.
                  type: object
                  properties:
                    address:
                      description: Does what the key `metrics.contour.address` of the configuration file does.
                      type: string
                    port:
                      description: Does what the key `metrics.contour.port` of the configuration file does.
                      type: integer
                    tls:
                      description: Serves the controller's metrics over HTTPS.
                      type: object
                      properties:
                        caFile:
                          description: Does what the key `metrics.contour.ca-certificate-path` of the configuration file does.
                          type: string
                        certFile:
                          description: Does what the key `metrics.contour.server-certificate-path` of the configuration file does.
                          type: string
                        keyFile:
                          description: Does what the key `metrics.contour.server-key-path` of the configuration file does.
                          type: string
                ingress:
                  description: Which ingress classes are served, and which address their status shows.
                  type: object
                  properties:
                    classNames:
                      description: Does what the flag `--ingress-class-name` of `bulkhead serve` does.
                      type: array
                      items:
                        type: string
                    statusAddress:
                      description: Does what the key `ingress-status-address` of the configuration file does.
                      type: string
                httpproxy:
                  description: Rules that hold for all HTTPProxies.
                  type: object
                  properties:
                    rootNamespaces:
                      description: Does what the flag `--root-namespaces` of `bulkhead serve` does.
                      type: array
                      items:
                        type: string
                    disablePermitInsecure:
                      description: Does what the key `disablePermitInsecure` of the configuration file does.
                      type: boolean
                    fallbackCertificate:
                      description: Does what the key `tls.fallback-certificate` of the configuration file does.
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
                  description: Settings for Gateway API.
                  type: object
                  properties:
                    gatewayRef:
                      description: Does what the key `gateway.gatewayRef` of the configuration file does.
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
                  description: Does what the key `enableExternalNameService` of the configuration file does.
                  type: boolean
                featureFlags:
                  description: Does what the key `featureFlags` of the configuration file does.
                  type: array
                  items:
                    type: string
                policy:
                  description: Headers to set or remove on every route.
                  type: object
                  properties:
                    applyToIngress:
                      description: Does what the key `policy.applyToIngress` of the configuration file does.
                      type: boolean
                    requestHeaders:
                      description: Does what the key `policy.request-headers` of the configuration file does.
                      type: object
                      properties:
                        set:
                          description: The headers to set, as values by name.
                          type: object
                          additionalProperties:
                            type: string
                        remove:
                          description: The names of headers to remove.
                          type: array
                          items:
                            type: string
                    responseHeaders:
                      description: Does what the key `policy.response-headers` of the configuration file does.
                      type: object
                      properties:
                        set:
                          description: The headers to set, as values by name.
                          type: object
                          additionalProperties:
                            type: string
                        remove:
                          description: The names of headers to remove.
                          type: array
                          items:
                            type: string
                globalExtAuth:
                  description: An authorization server that checks the requests of all hosts.
                  type: object
                  properties:
                    extensionRef:
                      description: Does what the key `globalExtAuth.extensionService` of the configuration file does.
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
                      description: Does what the key `globalExtAuth.serviceType` of the configuration file does.
                      type: string
                      enum:
                        - grpc
                        - http
                    httpSettings:
                      description: Does what the key `globalExtAuth.httpSettings` of the configuration file does.
                      type: object
                      properties:
                        pathPrefix:
                          description: A prefix that is put in front of the request's path in each check.
                          type: string
                        allowedAuthorizationHeaders:
                          description: The request headers that the server sees, beside Host and Authorization.
                          type: array
                          items:
                            type: object
                            properties:
                              exact:
                                description: Matches the header that has this name.
                                type: string
                              prefix:
                                description: Matches the headers whose name starts with this text.
                                type: string
                              suffix:
                                description: Matches the headers whose name ends with this text.
                                type: string
                              contains:
                                description: Matches the headers whose name contains this text.
                                type: string
                              ignoreCase:
                                description: "Changes nothing: names are always compared without regard to letter case."
                                type: boolean
                        allowedUpstreamHeaders:
                          description: The headers of the server's response that the backend gets when a request is allowed.
                          type: array
                          items:
                            type: object
                            properties:
                              exact:
                                description: Matches the header that has this name.
                                type: string
                              prefix:
                                description: Matches the headers whose name starts with this text.
                                type: string
                              suffix:
                                description: Matches the headers whose name ends with this text.
                                type: string
                              contains:
                                description: Matches the headers whose name contains this text.
                                type: string
                              ignoreCase:
                                description: "Changes nothing: names are always compared without regard to letter case."
                                type: boolean
                    authPolicy:
                      description: Does what the key `globalExtAuth.authPolicy` of the configuration file does.
                      type: object
                      properties:
                        disabled:
                          description: Lets requests through without asking the authorization server.
                          type: boolean
                        context:
                          description: Keys and values that are sent to the server with each check. A route's entries override the host's.
                          type: object
                          additionalProperties:
                            type: string
                    responseTimeout:
                      description: Does what the key `globalExtAuth.responseTimeout` of the configuration file does.
                      type: string
                      pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+|infinity|infinite)$
                    failOpen:
                      description: Does what the key `globalExtAuth.failOpen` of the configuration file does.
                      type: boolean
                    withRequestBody:
                      description: Does what the key `globalExtAuth.withRequestBody` of the configuration file does.
                      type: object
                      properties:
                        maxRequestBytes:
                          default: 1024
                          description: How many bytes of a request's body Envoy buffers for the check.
                          type: integer
                          format: int32
                          minimum: 1
                        allowPartialMessage:
                          description: Sends only the start of a body that is longer than `maxRequestBytes`. Otherwise such a request gets 413.
                          type: boolean
                        packAsBytes:
                          description: Sends the body as bytes, not as UTF-8 text.
                          type: boolean
                rateLimitService:
                  description: The service that counts global rate limits.
                  type: object
                  properties:
                    extensionService:
                      description: Does what the key `rateLimitService.extensionService` of the configuration file does.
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
                      description: Does what the key `rateLimitService.domain` of the configuration file does.
                      type: string
                    failOpen:
                      description: Does what the key `rateLimitService.failOpen` of the configuration file does.
                      type: boolean
                    enableXRateLimitHeaders:
                      description: Does what the key `rateLimitService.enableXRateLimitHeaders` of the configuration file does.
                      type: boolean
                    enableResourceExhaustedCode:
                      description: Does what the key `rateLimitService.enableResourceExhaustedCode` of the configuration file does.
                      type: boolean
                    defaultGlobalRateLimitPolicy:
                      description: Does what the key `rateLimitService.defaultGlobalRateLimitPolicy` of the configuration file does.
                      type: object
                      properties:
                        descriptors:
                          description: What Envoy tells the rate limit service about each request.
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
                                      description: An entry with a fixed value.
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
                                      description: An entry with the value of a request header.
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
                                      description: An entry with a fixed value, which is sent only if the request's headers match.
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
                                          description: If false, the entry is sent when the headers do not match.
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
                  description: Where Envoy sends traces, and what they contain.
                  type: object
                  properties:
                    extensionService:
                      description: Does what the key `tracing.extensionService` of the configuration file does.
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
                      description: Does what the key `tracing.serviceName` of the configuration file does.
                      type: string
                    includePodDetail:
                      description: Does what the key `tracing.includePodDetail` of the configuration file does.
                      type: boolean
                    overallSampling:
                      description: Does what the key `tracing.overallSampling` of the configuration file does.
                      type: string
                    maxPathTagLength:
                      description: Does what the key `tracing.maxPathTagLength` of the configuration file does.
                      type: integer
                      format: int32
                    customTags:
                      description: Does what the key `tracing.customTags` of the configuration file does.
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
                  description: A gRPC service that receives Envoy's access logs.
                  type: object
                  properties:
                    extensionService:
                      description: Does what the key `accessLogService.extensionService` of the configuration file does.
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
                      description: Does what the key `accessLogService.logName` of the configuration file does.
                      type: string
                envoy:
                  description: Settings of the Envoys.
                  type: object
                  properties:
                    clientCertificate:
                      description: Does what the key `tls.envoy-client-certificate` of the configuration file does.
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
                      description: Does what the key `default-http-versions` of the configuration file does.
                      type: array
                      items:
                        type: string
                    service:
                      description: The Service in front of the Envoys, whose address is written into status.
                      type: object
                      properties:
                        name:
                          description: Does what the key `envoy-service-name` of the configuration file does.
                          type: string
                        namespace:
                          description: Does what the key `envoy-service-namespace` of the configuration file does.
                          type: string
                    http:
                      description: Envoy's listener for plain HTTP.
                      type: object
                      properties:
                        address:
                          description: Does what the flag `--envoy-service-http-address` of `bulkhead serve` does.
                          type: string
                        port:
                          description: Does what the flag `--envoy-service-http-port` of `bulkhead serve` does.
                          type: integer
                        accessLog:
                          description: Does what the flag `--envoy-http-access-log` of `bulkhead serve` does.
                          type: string
                    https:
                      description: Envoy's listener for HTTPS.
                      type: object
                      properties:
                        address:
                          description: Does what the flag `--envoy-service-https-address` of `bulkhead serve` does.
                          type: string
                        port:
                          description: Does what the flag `--envoy-service-https-port` of `bulkhead serve` does.
                          type: integer
                        accessLog:
                          description: Does what the flag `--envoy-https-access-log` of `bulkhead serve` does.
                          type: string
                    health:
                      description: Where Envoy answers readiness probes.
                      type: object
                      properties:
                        address:
                          description: Does what the flag `--stats-address` of `bulkhead serve` does.
                          type: string
                        port:
                          description: Does what the flag `--stats-port` of `bulkhead serve` does.
                          type: integer
                    omEnforcedHealth:
                      description: One more health listener, which fails while Envoy is overloaded.
                      type: object
                      properties:
                        address:
                          description: Does what the key `omEnforcedHealthListener.address` of the configuration file does.
                          type: string
                        port:
                          description: Does what the key `omEnforcedHealthListener.port` of the configuration file does.
                          type: integer
                    metrics:
                      description: Where Envoy serves its metrics.
                      type: object
                      properties:
                        address:
                          description: Does what the key `metrics.envoy.address` of the configuration file does.
                          type: string
                        port:
                          description: Does what the key `metrics.envoy.port` of the configuration file does.
                          type: integer
                        tls:
                          description: Serves Envoy's metrics over HTTPS.
                          type: object
                          properties:
                            caFile:
                              description: Does what the key `metrics.envoy.ca-certificate-path` of the configuration file does.
                              type: string
                            certFile:
                              description: Does what the key `metrics.envoy.server-certificate-path` of the configuration file does.
                              type: string
                            keyFile:
                              description: Does what the key `metrics.envoy.server-key-path` of the configuration file does.
                              type: string
                    logging:
                      description: The format and the level of Envoy's access log.
                      type: object
                      properties:
                        accessLogFormat:
                          description: Does what the key `accesslog-format` of the configuration file does.
                          type: string
                        accessLogFormatString:
                          description: Does what the key `accesslog-format-string` of the configuration file does.
                          type: string
                        accessLogJSONFields:
                          description: Does what the key `json-fields` of the configuration file does.
                          type: array
                          items:
                            type: string
                        accessLogLevel:
                          description: Does what the key `accesslog-level` of the configuration file does.
                          type: string
                    network:
                      description: How Envoy treats the proxies in front of it, and where its admin pages are.
                      type: object
                      properties:
                        adminPort:
                          description: Does what the key `network.admin-port` of the configuration file does.
                          type: integer
                        numTrustedHops:
                          description: Does what the key `network.num-trusted-hops` of the configuration file does.
                          type: integer
                          format: int32
                        stripTrailingHostDot:
                          description: Does what the key `network.strip-trailing-host-dot` of the configuration file does.
                          type: boolean
                    timeouts:
                      description: The time limits for all connections and requests.
                      type: object
                      properties:
                        connectTimeout:
                          description: Does what the key `timeouts.connect-timeout` of the configuration file does.
                          type: string
                        connectionIdleTimeout:
                          description: Does what the key `timeouts.connection-idle-timeout` of the configuration file does.
                          type: string
                        connectionShutdownGracePeriod:
                          description: Does what the key `timeouts.connection-shutdown-grace-period` of the configuration file does.
                          type: string
                        delayedCloseTimeout:
                          description: Does what the key `timeouts.delayed-close-timeout` of the configuration file does.
                          type: string
                        maxConnectionDuration:
                          description: Does what the key `timeouts.max-connection-duration` of the configuration file does.
                          type: string
                        requestTimeout:
                          description: Does what the key `timeouts.request-timeout` of the configuration file does.
                          type: string
                        streamIdleTimeout:
                          description: Does what the key `timeouts.stream-idle-timeout` of the configuration file does.
                          type: string
                    cluster:
                      description: How Envoy connects to backends.
                      type: object
                      properties:
                        maxRequestsPerConnection:
                          description: Does what the key `cluster.max-requests-per-connection` of the configuration file does.
                          type: integer
                          format: int32
                        per-connection-buffer-limit-bytes:
                          description: Does what the key `cluster.per-connection-buffer-limit-bytes` of the configuration file does.
                          type: integer
                          format: int32
                        dnsLookupFamily:
                          description: Does what the key `cluster.dns-lookup-family` of the configuration file does.
                          type: string
                        upstreamTLS:
                          description: The TLS versions and ciphers that Envoy offers to backends.
                          type: object
                          properties:
                            minimumProtocolVersion:
                              description: Does what the key `cluster.upstream-tls.minimum-protocol-version` of the configuration file does.
                              type: string
                            maximumProtocolVersion:
                              description: Does what the key `cluster.upstream-tls.maximum-protocol-version` of the configuration file does.
                              type: string
                            cipherSuites:
                              description: Does what the key `cluster.upstream-tls.cipher-suites` of the configuration file does.
                              type: array
                              items:
                                type: string
                        circuitBreakers:
                          description: The default limits on connections and requests to one backend.
                          type: object
                          properties:
                            maxConnections:
                              description: Does what the key `cluster.circuit-breakers.max-connections` of the configuration file does.
                              type: integer
                              format: int32
                            maxPendingRequests:
                              description: Does what the key `cluster.circuit-breakers.max-pending-requests` of the configuration file does.
                              type: integer
                              format: int32
                            maxRequests:
                              description: Does what the key `cluster.circuit-breakers.max-requests` of the configuration file does.
                              type: integer
                              format: int32
                            maxRetries:
                              description: Does what the key `cluster.circuit-breakers.max-retries` of the configuration file does.
                              type: integer
                              format: int32
                            perHostMaxConnections:
                              description: Does what the key `cluster.circuit-breakers.per-host-max-connections` of the configuration file does.
                              type: integer
                              format: int32
                    listener:
                      description: How Envoy treats the connections of clients.
                      type: object
                      properties:
                        compression:
                          description: How Envoy compresses responses.
                          type: object
                          properties:
                            algorithm:
                              description: Does what the key `compression.algorithm` of the configuration file does.
                              type: string
                        disableAllowChunkedLength:
                          description: Does what the key `disableAllowChunkedLength` of the configuration file does.
                          type: boolean
                        disableMergeSlashes:
                          description: Does what the key `disableMergeSlashes` of the configuration file does.
                          type: boolean
                        serverHeaderTransformation:
                          description: Does what the key `serverHeaderTransformation` of the configuration file does.
                          type: string
                        tls:
                          description: The TLS versions and ciphers that Envoy accepts from clients.
                          type: object
                          properties:
                            minimumProtocolVersion:
                              description: Does what the key `tls.minimum-protocol-version` of the configuration file does.
                              type: string
                            maximumProtocolVersion:
                              description: Does what the key `tls.maximum-protocol-version` of the configuration file does.
                              type: string
                            cipherSuites:
                              description: Does what the key `tls.cipher-suites` of the configuration file does.
                              type: array
                              items:
                                type: string
                        useProxyProtocol:
                          description: Does what the flag `--use-proxy-protocol` of `bulkhead serve` does.
                          type: boolean
                        maxRequestsPerConnection:
                          description: Does what the key `listener.max-requests-per-connection` of the configuration file does.
                          type: integer
                          format: int32
                        per-connection-buffer-limit-bytes:
                          description: Does what the key `listener.per-connection-buffer-limit-bytes` of the configuration file does.
                          type: integer
                          format: int32
                        connectionBalancer:
                          description: Does what the key `listener.connection-balancer` of the configuration file does.
                          type: string
                        maxConnectionsPerListener:
                          description: Does what the key `listener.max-connections-per-listener` of the configuration file does.
                          type: integer
                          format: int32
                        socketOptions:
                          description: The options of Envoy's listening sockets.
                          type: object
                          properties:
                            tos:
                              description: Does what the key `listener.socket-options.tos` of the configuration file does.
                              type: integer
                              format: int32
                            trafficClass:
                              description: Does what the key `listener.socket-options.traffic-class` of the configuration file does.
                              type: integer
                              format: int32
                        httpMaxConcurrentStreams:
                          description: Does what the key `listener.http2-max-concurrent-streams` of the configuration file does.
                          type: integer
                          format: int32
                        maxRequestsPerIOCycle:
                          description: Does what the key `listener.max-requests-per-io-cycle` of the configuration file does.
                          type: integer
                          format: int32
                limits:
                  description: Does what the key `limits` of the configuration file does.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                ready:
                  description: Does what the key `ready` of the configuration file does.
                  type: object
                  additionalProperties:
                    type: string
                onInvalid:
                  description: Does what the key `on-invalid` of the configuration file does.
                  type: string
              description: The settings of the controller and of its Envoys.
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
              description: Bulkhead writes nothing here. A fault stops its start, and is in its log.
          required:
            - metadata
            - spec
          description: An alternative to the configuration file. It is read once, at startup.

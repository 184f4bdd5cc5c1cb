# Generated from the chart by `npm run generate:deploy`.
apiVersion: v1
kind: Namespace
metadata:
  name: bulkhead
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Source: bulkhead/templates/availability.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: bulkhead-controller
  namespace: "bulkhead"
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: bulkhead
      app.kubernetes.io/instance: "bulkhead"
      app.kubernetes.io/component: controller
---
# Source: bulkhead/templates/availability.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: bulkhead-envoy
  namespace: "bulkhead"
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: envoy
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: bulkhead
      app.kubernetes.io/instance: "bulkhead"
      app.kubernetes.io/component: envoy

---
# Source: bulkhead/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: bulkhead-controller
  namespace: "bulkhead"
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
automountServiceAccountToken: true
---
# Source: bulkhead/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: bulkhead-envoy
  namespace: "bulkhead"
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: envoy
    app.kubernetes.io/version: "0.1.0"
automountServiceAccountToken: false
---
# Source: bulkhead/templates/controller.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: bulkhead-controller
  namespace: "bulkhead"
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
data:
  bulkhead.yaml: |
    gateway:
      parameters:
        disruptionBudget:
          enabled: true
          maxUnavailable: 1
        drainSeconds: 15
        imagePullPolicy: IfNotPresent
        logLevel: warn
        resources:
          limits:
            memory: 1Gi
          requests:
            cpu: 250m
            memory: 256Mi
        sidecarImagePullPolicy: IfNotPresent
        sidecarResources:
          limits:
            memory: 256Mi
          requests:
            cpu: 50m
            memory: 96Mi
      podSecurityContext:
        fsGroup: 65532
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
---
# Source: bulkhead/templates/envoy.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: bulkhead-envoy
  namespace: "bulkhead"
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: envoy
    app.kubernetes.io/version: "0.1.0"
data:
  additions.yaml: |
    {}
---
# Source: bulkhead/templates/crds.yaml
# Generated from src/api by `npm run generate:deploy`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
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
---
# Source: bulkhead/templates/crds.yaml
# Generated from src/api by `npm run generate:deploy`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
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
---
# Source: bulkhead/templates/crds.yaml
# Generated from src/api by `npm run generate:deploy`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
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
---
# Source: bulkhead/templates/crds.yaml
# Generated from src/api by `npm run generate:deploy`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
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
                  description: The host names to grant. A wildcard covers any depth. `*` alone covers every name, and rules without a host.
                namespaces:
                  description: The namespaces that may use the host names. `*` stands for all.
                  type: array
                  items:
                    type: string
                namespaceSelector:
                  description: Namespaces with these labels may use the host names too.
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
                            description: How the label is compared with `values`.
                          values:
                            description: The values to compare the label with, for `In` and `NotIn`.
                            type: array
                            items:
                              type: string
                        required:
                          - key
                          - operator
              required:
                - hostnames
              description: Which namespaces may use which host names. The most specific hostname among all grants decides, and grants of the same hostname add up.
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
              description: Whether the object is accepted and in effect. Bulkhead writes this.
          required:
            - metadata
            - spec
          description: Gives host names to namespaces. No object of another namespace may use them.
---
# Source: bulkhead/templates/crds.yaml
# Generated from src/api by `npm run generate:deploy`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: httpproxies.projectcontour.io
spec:
  group: projectcontour.io
  names:
    kind: HTTPProxy
    listKind: HTTPProxyList
    plural: httpproxies
    singular: httpproxy
    shortNames:
      - proxy
      - proxies
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: FQDN
          jsonPath: .spec.virtualhost.fqdn
          type: string
        - name: TLS Secret
          jsonPath: .spec.virtualhost.tls.secretName
          type: string
        - name: Status
          jsonPath: .status.currentStatus
          type: string
        - name: Routes
          jsonPath: .status.routes.score
          type: string
        - name: Ready
          jsonPath: .status.conditions[?(@.type=="Ready")].status
          type: string
        - name: Status Description
          jsonPath: .status.description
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
                ingressClassName:
                  description: Which controller serves this object. A class annotation wins over it.
                  type: string
                virtualhost:
                  description: Makes this object the root of a host, or attaches it to one.
                  type: object
                  properties:
                    fqdn:
                      description: The host name to serve, such as `shop.example.com`. A leading `*.` stands for one label.
                      type: string
                      pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    from:
                      description: "In place of `fqdn`: attaches this object to each of these parents, if the parent allows it."
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: "The parent HTTPProxy: a root, or a child that has a place under one."
                          namespace:
                            description: The parent's namespace, if it is not this one.
                            type: string
                        required:
                          - name
                    tls:
                      description: Serves the host on HTTPS, and redirects plain HTTP there.
                      type: object
                      properties:
                        secretName:
                          description: "The Secret with `tls.crt` and `tls.key`: `name`, or `namespace/name` if it is delegated."
                          type: string
                        minimumProtocolVersion:
                          description: "The lowest TLS version that clients may use: 1.2 (the default) or 1.3."
                          type: string
                        maximumProtocolVersion:
                          description: "The highest TLS version that clients may use: 1.2 or 1.3 (the default)."
                          type: string
                        passthrough:
                          description: Hands the connection to `tcpproxy` still encrypted, so no Secret is needed.
                          type: boolean
                        clientValidation:
                          description: Asks clients for a certificate.
                          type: object
                          properties:
                            caSecret:
                              description: The Secret whose `ca.crt` must have signed the certificate.
                              type: string
                              minLength: 1
                            crlSecret:
                              description: The Secret whose `crl.pem` lists revoked certificates.
                              type: string
                              minLength: 1
                            crlOnlyVerifyLeafCert:
                              description: Looks for revocation of the client's own certificate, not of its issuers.
                              type: boolean
                            optionalClientCertificate:
                              description: Admits a client with no certificate. One that is shown is still checked.
                              type: boolean
                            skipClientCertValidation:
                              description: Asks clients for a certificate, but leaves verifying it to the backend or the authorization server.
                              type: boolean
                            forwardClientCertificate:
                              description: What the backend learns of the certificate, in `x-forwarded-client-cert`.
                              type: object
                              properties:
                                subject:
                                  description: Forwards the certificate's subject.
                                  type: boolean
                                cert:
                                  description: Forwards the certificate, as URL-encoded PEM.
                                  type: boolean
                                chain:
                                  description: Forwards the whole chain, as URL-encoded PEM.
                                  type: boolean
                                dns:
                                  description: Forwards the certificate's DNS names.
                                  type: boolean
                                uri:
                                  description: Forwards the certificate's URI name.
                                  type: boolean
                        enableFallbackCertificate:
                          description: Also serves clients that send no SNI, with the fallback certificate.
                          type: boolean
                    authorization:
                      description: Has an authorization server allow or deny each request. It needs TLS.
                      type: object
                      properties:
                        serviceType:
                          description: The protocol that the authorization server speaks. The default is `grpc`.
                          type: string
                          enum:
                            - grpc
                            - http
                        httpSettings:
                          description: Settings for an authorization server of type `http`.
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
                        extensionRef:
                          description: The ExtensionService of the authorization server.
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
                        authPolicy:
                          description: The authorization settings for routes that have no `authPolicy` of their own.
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
                          description: How long a check may take.
                          type: string
                          pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+|infinity|infinite)$
                        failOpen:
                          description: Lets a request through if the authorization server does not answer. Otherwise the request gets 403.
                          type: boolean
                        withRequestBody:
                          description: Sends the request's body to the authorization server too.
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
                    jwtProviders:
                      description: The JWT providers whose tokens routes can require. They need TLS.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            minLength: 1
                            description: What routes call this provider. Unique within the host.
                          default:
                            description: Applies to each route with services that has no JWT policy of its own. One provider at most.
                            type: boolean
                          issuer:
                            description: The `iss` that a token must have. Any if absent.
                            type: string
                          audiences:
                            description: A token's `aud` must be one of these. Any if absent.
                            type: array
                            items:
                              type: string
                          remoteJWKS:
                            description: Where Envoy fetches the signing keys.
                            type: object
                            properties:
                              uri:
                                type: string
                                minLength: 1
                                description: The HTTP or HTTPS address of the key set.
                              validation:
                                description: How to verify the key server's certificate.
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
                              timeout:
                                description: How long a fetch may take. 1s if absent.
                                type: string
                                pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+)$
                              cacheDuration:
                                description: How long fetched keys are kept.
                                type: string
                                pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+)$
                              dnsLookupFamily:
                                description: Which addresses of the key server to look up.
                                type: string
                                enum:
                                  - auto
                                  - v4
                                  - v6
                            required:
                              - uri
                          localJWKS:
                            description: The signing keys, in place of `remoteJWKS`.
                            type: object
                            properties:
                              secretName:
                                type: string
                                minLength: 1
                                description: A Secret in this namespace.
                              key:
                                type: string
                                minLength: 1
                                description: The Secret's key whose value is the JWKS.
                            required:
                              - secretName
                              - key
                          forwardJWT:
                            description: Passes the token on to the backend.
                            type: boolean
                        required:
                          - name
                    corsPolicy:
                      description: "CORS: which requests a browser may send from pages of other origins."
                      type: object
                      properties:
                        allowOrigin:
                          type: array
                          items:
                            type: string
                          minItems: 1
                          description: "The origins that may send requests: `*`, exact origins or RE2 expressions."
                        allowMethods:
                          type: array
                          items:
                            type: string
                            pattern: ^[a-zA-Z0-9!#$%&'*+.^_`|~-]+$
                          minItems: 1
                          description: The methods that other origins may use.
                        allowHeaders:
                          description: The request headers that other origins may send.
                          type: array
                          items:
                            type: string
                            pattern: ^[a-zA-Z0-9!#$%&'*+.^_`|~-]+$
                          minItems: 1
                        exposeHeaders:
                          description: The response headers that scripts of other origins may read.
                          type: array
                          items:
                            type: string
                            pattern: ^[a-zA-Z0-9!#$%&'*+.^_`|~-]+$
                          minItems: 1
                        allowCredentials:
                          description: Lets other origins send cookies and other credentials.
                          type: boolean
                        allowPrivateNetwork:
                          description: Lets a public page call this host on a private network.
                          type: boolean
                        maxAge:
                          description: How long a browser may cache the answer to a preflight request. `0` turns that off.
                          type: string
                          pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+|0)$
                      required:
                        - allowOrigin
                        - allowMethods
                    rateLimitPolicy:
                      description: Limits requests to the whole host.
                      type: object
                      properties:
                        local:
                          description: A limit that each Envoy counts for itself.
                          type: object
                          properties:
                            requests:
                              type: integer
                              format: int32
                              minimum: 1
                              description: Requests allowed in each `unit` of time.
                            unit:
                              type: string
                              enum:
                                - second
                                - minute
                                - hour
                              description: The time over which requests are counted.
                            burst:
                              description: How many requests above the limit may pass in a burst, after a quiet time.
                              type: integer
                              format: int32
                            responseStatusCode:
                              description: The status that a request over the limit gets. The default is 429.
                              type: integer
                              format: int32
                              minimum: 400
                              maximum: 599
                            responseHeadersToAdd:
                              description: Headers for the response to a request over the limit.
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    minLength: 1
                                    description: The header's name.
                                  value:
                                    type: string
                                    minLength: 1
                                    description: The header's value.
                                required:
                                  - name
                                  - value
                          required:
                            - requests
                            - unit
                        global:
                          description: A limit that the rate limit service counts for all Envoys together.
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
                    ipAllowPolicy:
                      description: Admits only clients with these addresses. It cannot be used with `ipDenyPolicy`.
                      type: array
                      items:
                        type: object
                        properties:
                          source:
                            type: string
                            enum:
                              - Peer
                              - Remote
                            description: "`Peer` tests the address of the connection. `Remote` tests the client's address as trusted proxies report it."
                          cidr:
                            type: string
                            description: A range such as `10.0.0.0/8`, or one address.
                        required:
                          - source
                          - cidr
                    ipDenyPolicy:
                      description: Refuses clients with these addresses. It cannot be used with `ipAllowPolicy`.
                      type: array
                      items:
                        type: object
                        properties:
                          source:
                            type: string
                            enum:
                              - Peer
                              - Remote
                            description: "`Peer` tests the address of the connection. `Remote` tests the client's address as trusted proxies report it."
                          cidr:
                            type: string
                            description: A range such as `10.0.0.0/8`, or one address.
                        required:
                          - source
                          - cidr
                    luaPolicy:
                      description: Runs Lua on each request, if the administrator allows it. A host's script runs before a route's.
                      type: object
                      properties:
                        script:
                          type: string
                          minLength: 1
                          maxLength: 65536
                          description: Defines `envoy_on_request`, `envoy_on_response` or both.
                      required:
                        - script
                    tracingPolicy:
                      description: Overrides the configured sampling. A route's overrides its host's.
                      type: object
                      properties:
                        overallSampling:
                          type: string
                          pattern: ^(100(\.0*)?|[0-9]?[0-9](\.[0-9]*)?)$
                          description: The percentage of requests that are traced, such as `0.5`.
                      required:
                        - overallSampling
                routes:
                  description: What to do with requests. The most specific match wins, wherever it is in the list.
                  type: array
                  items:
                    type: object
                    properties:
                      conditions:
                        description: Tests that a request must all pass. At most one is about the path; none means `/`.
                        type: array
                        items:
                          type: object
                          properties:
                            prefix:
                              description: "The path starts with this text: `/foo` also takes `/foobar`."
                              type: string
                            exact:
                              description: The path is this text. For routes only.
                              type: string
                            regex:
                              description: This RE2 expression matches the whole path. For routes only.
                              type: string
                            header:
                              description: One test of a request header.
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
                            queryParameter:
                              description: One test of a query parameter.
                              type: object
                              properties:
                                name:
                                  type: string
                                  description: The query parameter to test, in this letter case.
                                present:
                                  description: Matches if the query has the parameter, whatever its value.
                                  type: boolean
                                exact:
                                  description: Matches if the value is this text.
                                  type: string
                                prefix:
                                  description: Matches if the value starts with this text.
                                  type: string
                                suffix:
                                  description: Matches if the value ends with this text.
                                  type: string
                                contains:
                                  description: Matches if the value contains this text.
                                  type: string
                                regex:
                                  description: Matches if this RE2 expression matches the whole value.
                                  type: string
                                ignoreCase:
                                  description: Compares text without regard to letter case. A regex is not affected.
                                  type: boolean
                              required:
                                - name
                      services:
                        description: Forwards the request to these backends.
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
                              maximum: 65535
                              description: One of the Service's ports, by number.
                            weight:
                              description: This Service's share of the requests. If no Service has a weight, all get the same share. Otherwise one with weight 0 gets nothing.
                              type: integer
                              format: int64
                              minimum: 0
                            protocol:
                              description: "`h2` is HTTP/2 with TLS, `h2c` is HTTP/2 without TLS, and `tls` is HTTP/1.1 with TLS. If absent, the Service decides."
                              type: string
                              enum:
                                - h2
                                - h2c
                                - tls
                            validation:
                              description: How to verify the backend's certificate. Without this, Envoy accepts any certificate.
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
                            mirror:
                              description: Sends this Service copies of the requests, and discards its responses. `weight` is then the percentage to copy.
                              type: boolean
                            healthPort:
                              description: The Service's port for health checks, if it is not `port`.
                              type: integer
                              minimum: 1
                              maximum: 65535
                            requestHeadersPolicy:
                              description: Edits the headers of requests that go to this Service.
                              type: object
                              properties:
                                set:
                                  description: Headers to write, in place of any with the same name.
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                        minLength: 1
                                        description: The header's name.
                                      value:
                                        type: string
                                        minLength: 1
                                        description: The header's value.
                                    required:
                                      - name
                                      - value
                                remove:
                                  description: The names of headers to remove.
                                  type: array
                                  items:
                                    type: string
                            responseHeadersPolicy:
                              description: Edits the headers of responses that come from this Service.
                              type: object
                              properties:
                                set:
                                  description: Headers to write, in place of any with the same name.
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                        minLength: 1
                                        description: The header's name.
                                      value:
                                        type: string
                                        minLength: 1
                                        description: The header's value.
                                    required:
                                      - name
                                      - value
                                remove:
                                  description: The names of headers to remove.
                                  type: array
                                  items:
                                    type: string
                            cookieRewritePolicies:
                              description: Edits the cookies that this Service sets.
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    minLength: 1
                                    maxLength: 4096
                                    pattern: ^[^()<>@,;:\\"\/[\]?={} \t\x7f\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f]+$
                                    description: The cookie whose Set-Cookie header is edited.
                                  pathRewrite:
                                    description: Sets the cookie's Path.
                                    type: object
                                    properties:
                                      value:
                                        type: string
                                        minLength: 1
                                        maxLength: 4096
                                        pattern: ^[^;\x7f\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f]+$
                                        description: The new path.
                                    required:
                                      - value
                                  domainRewrite:
                                    description: Sets the cookie's Domain.
                                    type: object
                                    properties:
                                      value:
                                        type: string
                                        minLength: 1
                                        maxLength: 4096
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        description: The new domain.
                                    required:
                                      - value
                                  secure:
                                    description: True adds Secure, false removes it, absent leaves it.
                                    type: boolean
                                  sameSite:
                                    description: Sets the cookie's SameSite.
                                    type: string
                                    enum:
                                      - Strict
                                      - Lax
                                      - None
                                required:
                                  - name
                            slowStartPolicy:
                              description: Raises a new endpoint's share of the requests gradually.
                              type: object
                              properties:
                                window:
                                  type: string
                                  pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+)$
                                  description: How long a new endpoint takes to reach its full share.
                                aggression:
                                  default: "1.0"
                                  description: "The shape of the ramp: 1.0 is a straight line, and more rises sooner."
                                  type: string
                                  pattern: ^([0-9]+([.][0-9]+)?|[.][0-9]+)$
                                minWeightPercent:
                                  default: 10
                                  description: The percentage of its full share that an endpoint starts with.
                                  type: integer
                                  format: int32
                                  minimum: 0
                                  maximum: 100
                              required:
                                - window
                          required:
                            - name
                            - port
                      requestRedirectPolicy:
                        description: Answers with a redirect, in place of forwarding to `services`.
                        type: object
                        properties:
                          scheme:
                            description: Replaces the request's scheme in Location.
                            type: string
                            enum:
                              - http
                              - https
                          hostname:
                            description: Replaces the request's host in Location.
                            type: string
                            minLength: 1
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          port:
                            description: Replaces the request's port in Location.
                            type: integer
                            format: int32
                            minimum: 1
                            maximum: 65535
                          path:
                            description: Replaces the whole path. Not together with `prefix`.
                            type: string
                            pattern: ^\/.*$
                          prefix:
                            description: Replaces the matched prefix. Not together with `path`.
                            type: string
                            pattern: ^\/.*$
                          statusCode:
                            default: 302
                            description: The redirect's status.
                            type: integer
                            enum:
                              - 301
                              - 302
                              - 303
                              - 307
                              - 308
                            format: int32
                      directResponsePolicy:
                        description: Has Envoy send a fixed response, in place of forwarding to `services`.
                        type: object
                        properties:
                          statusCode:
                            type: integer
                            minimum: 200
                            maximum: 599
                            description: The status of the response.
                          body:
                            description: The body of the response. The default is an empty body.
                            type: string
                        required:
                          - statusCode
                      permitInsecure:
                        description: Serves the route on plain HTTP too, where a TLS host would redirect.
                        type: boolean
                      enableWebsockets:
                        description: Lets a request upgrade to a WebSocket.
                        type: boolean
                      timeoutPolicy:
                        description: Time limits, such as `1m30s`, or `infinity` for none.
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
                      retryPolicy:
                        description: Which failed requests Envoy tries again, and how often.
                        type: object
                        properties:
                          count:
                            default: 1
                            description: The most retries. 0 means 1, and -1 means none.
                            type: integer
                            format: int64
                            minimum: -1
                          perTryTimeout:
                            description: How long each attempt may take.
                            type: string
                            pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+|infinity|infinite)$
                          retryOn:
                            description: The failures to retry, by Envoy's names. `5xx` if absent.
                            type: array
                            items:
                              type: string
                              enum:
                                - 5xx
                                - gateway-error
                                - reset
                                - reset-before-request
                                - connect-failure
                                - envoy-ratelimited
                                - retriable-4xx
                                - refused-stream
                                - retriable-status-codes
                                - retriable-headers
                                - http3-post-connect-failure
                                - cancelled
                                - deadline-exceeded
                                - internal
                                - resource-exhausted
                                - unavailable
                          retriableStatusCodes:
                            description: The statuses that `retriable-status-codes` in `retryOn` stands for.
                            type: array
                            items:
                              type: integer
                              format: int32
                      pathRewritePolicy:
                        description: Edits the path before it is forwarded.
                        type: object
                        properties:
                          replacePrefix:
                            description: Replacements for the matched prefix.
                            type: array
                            items:
                              type: object
                              properties:
                                prefix:
                                  description: This entry applies where the route's whole prefix, with all that it inherits, is this text. An entry without a prefix applies everywhere else.
                                  type: string
                                  minLength: 1
                                replacement:
                                  type: string
                                  minLength: 1
                                  description: What the backend sees in place of the prefix.
                              required:
                                - replacement
                      requestHeadersPolicy:
                        description: Edits the headers of requests.
                        type: object
                        properties:
                          set:
                            description: Headers to write, in place of any with the same name.
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                  minLength: 1
                                  description: The header's name.
                                value:
                                  type: string
                                  minLength: 1
                                  description: The header's value.
                              required:
                                - name
                                - value
                          remove:
                            description: The names of headers to remove.
                            type: array
                            items:
                              type: string
                      responseHeadersPolicy:
                        description: Edits the headers of responses.
                        type: object
                        properties:
                          set:
                            description: Headers to write, in place of any with the same name.
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                  minLength: 1
                                  description: The header's name.
                                value:
                                  type: string
                                  minLength: 1
                                  description: The header's value.
                              required:
                                - name
                                - value
                          remove:
                            description: The names of headers to remove.
                            type: array
                            items:
                              type: string
                      cookieRewritePolicies:
                        description: Edits cookies that backends set.
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              minLength: 1
                              maxLength: 4096
                              pattern: ^[^()<>@,;:\\"\/[\]?={} \t\x7f\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f]+$
                              description: The cookie whose Set-Cookie header is edited.
                            pathRewrite:
                              description: Sets the cookie's Path.
                              type: object
                              properties:
                                value:
                                  type: string
                                  minLength: 1
                                  maxLength: 4096
                                  pattern: ^[^;\x7f\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f]+$
                                  description: The new path.
                              required:
                                - value
                            domainRewrite:
                              description: Sets the cookie's Domain.
                              type: object
                              properties:
                                value:
                                  type: string
                                  minLength: 1
                                  maxLength: 4096
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  description: The new domain.
                              required:
                                - value
                            secure:
                              description: True adds Secure, false removes it, absent leaves it.
                              type: boolean
                            sameSite:
                              description: Sets the cookie's SameSite.
                              type: string
                              enum:
                                - Strict
                                - Lax
                                - None
                          required:
                            - name
                      internalRedirectPolicy:
                        description: Has Envoy follow a backend's redirects.
                        type: object
                        properties:
                          maxInternalRedirects:
                            description: How many redirects Envoy follows for one request.
                            type: integer
                            format: int32
                          redirectResponseCodes:
                            description: The statuses to follow. 302 if absent.
                            type: array
                            items:
                              type: integer
                              enum:
                                - 301
                                - 302
                                - 303
                                - 307
                                - 308
                              format: int32
                          allowCrossSchemeRedirect:
                            default: Never
                            description: Whether the scheme may change. SafeOnly forbids going from HTTP to HTTPS.
                            type: string
                            enum:
                              - Always
                              - Never
                              - SafeOnly
                          denyRepeatedRouteRedirect:
                            description: Stops at a redirect that leads to a route already visited.
                            type: boolean
                      loadBalancerPolicy:
                        description: How an endpoint is chosen.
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
                      healthCheckPolicy:
                        description: Has Envoy probe each endpoint over HTTP.
                        type: object
                        properties:
                          path:
                            type: string
                            description: The path that a probe requests.
                          host:
                            description: A probe's Host header. `contour-envoy-healthcheck` if absent.
                            type: string
                          expectedStatuses:
                            description: The statuses that pass. 200 if absent.
                            type: array
                            items:
                              type: object
                              properties:
                                start:
                                  type: integer
                                  format: int64
                                  minimum: 100
                                  maximum: 599
                                  description: The first status in the range.
                                end:
                                  type: integer
                                  format: int64
                                  minimum: 101
                                  maximum: 600
                                  description: The first status past the range.
                              required:
                                - start
                                - end
                          intervalSeconds:
                            description: Seconds between probes. 10 if absent.
                            type: integer
                            format: int64
                          timeoutSeconds:
                            description: Seconds before a probe fails. 2 if absent.
                            type: integer
                            format: int64
                          unhealthyThresholdCount:
                            description: Failures that take an endpoint out. 3 if absent.
                            type: integer
                            format: int64
                            minimum: 0
                          healthyThresholdCount:
                            description: Successes that bring an endpoint back. 2 if absent.
                            type: integer
                            format: int64
                            minimum: 0
                        required:
                          - path
                      authPolicy:
                        description: Overrides the host's authorization policy.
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
                      jwtVerificationPolicy:
                        description: Which JWT a request to this route needs.
                        type: object
                        properties:
                          require:
                            description: The host's provider that must accept the token.
                            type: string
                          disabled:
                            description: Asks for no token, even if the host has a default provider.
                            type: boolean
                      rateLimitPolicy:
                        description: Limits requests to this route.
                        type: object
                        properties:
                          local:
                            description: A limit that each Envoy counts for itself.
                            type: object
                            properties:
                              requests:
                                type: integer
                                format: int32
                                minimum: 1
                                description: Requests allowed in each `unit` of time.
                              unit:
                                type: string
                                enum:
                                  - second
                                  - minute
                                  - hour
                                description: The time over which requests are counted.
                              burst:
                                description: How many requests above the limit may pass in a burst, after a quiet time.
                                type: integer
                                format: int32
                              responseStatusCode:
                                description: The status that a request over the limit gets. The default is 429.
                                type: integer
                                format: int32
                                minimum: 400
                                maximum: 599
                              responseHeadersToAdd:
                                description: Headers for the response to a request over the limit.
                                type: array
                                items:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                      minLength: 1
                                      description: The header's name.
                                    value:
                                      type: string
                                      minLength: 1
                                      description: The header's value.
                                  required:
                                    - name
                                    - value
                            required:
                              - requests
                              - unit
                          global:
                            description: A limit that the rate limit service counts for all Envoys together.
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
                      ipAllowPolicy:
                        description: Admits only clients with these addresses. It cannot be used with `ipDenyPolicy`.
                        type: array
                        items:
                          type: object
                          properties:
                            source:
                              type: string
                              enum:
                                - Peer
                                - Remote
                              description: "`Peer` tests the address of the connection. `Remote` tests the client's address as trusted proxies report it."
                            cidr:
                              type: string
                              description: A range such as `10.0.0.0/8`, or one address.
                          required:
                            - source
                            - cidr
                      ipDenyPolicy:
                        description: Refuses clients with these addresses. It cannot be used with `ipAllowPolicy`.
                        type: array
                        items:
                          type: object
                          properties:
                            source:
                              type: string
                              enum:
                                - Peer
                                - Remote
                              description: "`Peer` tests the address of the connection. `Remote` tests the client's address as trusted proxies report it."
                            cidr:
                              type: string
                              description: A range such as `10.0.0.0/8`, or one address.
                          required:
                            - source
                            - cidr
                      luaPolicy:
                        description: Runs Lua on each request, if the administrator allows it. A host's script runs before a route's.
                        type: object
                        properties:
                          script:
                            type: string
                            minLength: 1
                            maxLength: 65536
                            description: Defines `envoy_on_request`, `envoy_on_response` or both.
                        required:
                          - script
                      tracingPolicy:
                        description: Overrides the configured sampling. A route's overrides its host's.
                        type: object
                        properties:
                          overallSampling:
                            type: string
                            pattern: ^(100(\.0*)?|[0-9]?[0-9](\.[0-9]*)?)$
                            description: The percentage of requests that are traced, such as `0.5`.
                        required:
                          - overallSampling
                includes:
                  description: Delegates parts of the host to other HTTPProxies, which may be in other namespaces.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The child HTTPProxy. It must not be a root.
                      namespace:
                        description: The child's namespace, if it is not this one.
                        type: string
                      conditions:
                        description: Inherited by everything in the child. A prefix goes in front of the child's paths.
                        type: array
                        items:
                          type: object
                          properties:
                            prefix:
                              description: "The path starts with this text: `/foo` also takes `/foobar`."
                              type: string
                            exact:
                              description: The path is this text. For routes only.
                              type: string
                            regex:
                              description: This RE2 expression matches the whole path. For routes only.
                              type: string
                            header:
                              description: One test of a request header.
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
                            queryParameter:
                              description: One test of a query parameter.
                              type: object
                              properties:
                                name:
                                  type: string
                                  description: The query parameter to test, in this letter case.
                                present:
                                  description: Matches if the query has the parameter, whatever its value.
                                  type: boolean
                                exact:
                                  description: Matches if the value is this text.
                                  type: string
                                prefix:
                                  description: Matches if the value starts with this text.
                                  type: string
                                suffix:
                                  description: Matches if the value ends with this text.
                                  type: string
                                contains:
                                  description: Matches if the value contains this text.
                                  type: string
                                regex:
                                  description: Matches if this RE2 expression matches the whole value.
                                  type: string
                                ignoreCase:
                                  description: Compares text without regard to letter case. A regex is not affected.
                                  type: boolean
                              required:
                                - name
                    required:
                      - name
                allowChildren:
                  description: Which HTTPProxies may attach with `virtualhost.from`, and where. If absent, those of this namespace may. An empty list admits none.
                  type: array
                  items:
                    type: object
                    properties:
                      namespaces:
                        description: The namespaces that may attach. `*` stands for all.
                        type: array
                        items:
                          type: string
                      namespaceSelector:
                        description: Namespaces with these labels may attach too.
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
                                  description: How the label is compared with `values`.
                                values:
                                  description: The values to compare the label with, for `In` and `NotIn`.
                                  type: array
                                  items:
                                    type: string
                              required:
                                - key
                                - operator
                      conditions:
                        description: Inherited by the children, as from an include. They cannot serve outside these.
                        type: array
                        items:
                          type: object
                          properties:
                            prefix:
                              description: "The path starts with this text: `/foo` also takes `/foobar`."
                              type: string
                            exact:
                              description: The path is this text. For routes only.
                              type: string
                            regex:
                              description: This RE2 expression matches the whole path. For routes only.
                              type: string
                            header:
                              description: One test of a request header.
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
                            queryParameter:
                              description: One test of a query parameter.
                              type: object
                              properties:
                                name:
                                  type: string
                                  description: The query parameter to test, in this letter case.
                                present:
                                  description: Matches if the query has the parameter, whatever its value.
                                  type: boolean
                                exact:
                                  description: Matches if the value is this text.
                                  type: string
                                prefix:
                                  description: Matches if the value starts with this text.
                                  type: string
                                suffix:
                                  description: Matches if the value ends with this text.
                                  type: string
                                contains:
                                  description: Matches if the value contains this text.
                                  type: string
                                regex:
                                  description: Matches if this RE2 expression matches the whole value.
                                  type: string
                                ignoreCase:
                                  description: Compares text without regard to letter case. A regex is not affected.
                                  type: boolean
                              required:
                                - name
                tcpproxy:
                  description: Forwards the host's TLS connections without reading HTTP.
                  type: object
                  properties:
                    services:
                      description: Forwards connections to these backends.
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
                            maximum: 65535
                            description: One of the Service's ports, by number.
                          weight:
                            description: This Service's share of the requests. If no Service has a weight, all get the same share. Otherwise one with weight 0 gets nothing.
                            type: integer
                            format: int64
                            minimum: 0
                          protocol:
                            description: "`h2` is HTTP/2 with TLS, `h2c` is HTTP/2 without TLS, and `tls` is HTTP/1.1 with TLS. If absent, the Service decides."
                            type: string
                            enum:
                              - h2
                              - h2c
                              - tls
                          validation:
                            description: How to verify the backend's certificate. Without this, Envoy accepts any certificate.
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
                          mirror:
                            description: Sends this Service copies of the requests, and discards its responses. `weight` is then the percentage to copy.
                            type: boolean
                          healthPort:
                            description: The Service's port for health checks, if it is not `port`.
                            type: integer
                            minimum: 1
                            maximum: 65535
                          requestHeadersPolicy:
                            description: Edits the headers of requests that go to this Service.
                            type: object
                            properties:
                              set:
                                description: Headers to write, in place of any with the same name.
                                type: array
                                items:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                      minLength: 1
                                      description: The header's name.
                                    value:
                                      type: string
                                      minLength: 1
                                      description: The header's value.
                                  required:
                                    - name
                                    - value
                              remove:
                                description: The names of headers to remove.
                                type: array
                                items:
                                  type: string
                          responseHeadersPolicy:
                            description: Edits the headers of responses that come from this Service.
                            type: object
                            properties:
                              set:
                                description: Headers to write, in place of any with the same name.
                                type: array
                                items:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                      minLength: 1
                                      description: The header's name.
                                    value:
                                      type: string
                                      minLength: 1
                                      description: The header's value.
                                  required:
                                    - name
                                    - value
                              remove:
                                description: The names of headers to remove.
                                type: array
                                items:
                                  type: string
                          cookieRewritePolicies:
                            description: Edits the cookies that this Service sets.
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                  minLength: 1
                                  maxLength: 4096
                                  pattern: ^[^()<>@,;:\\"\/[\]?={} \t\x7f\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f]+$
                                  description: The cookie whose Set-Cookie header is edited.
                                pathRewrite:
                                  description: Sets the cookie's Path.
                                  type: object
                                  properties:
                                    value:
                                      type: string
                                      minLength: 1
                                      maxLength: 4096
                                      pattern: ^[^;\x7f\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f]+$
                                      description: The new path.
                                  required:
                                    - value
                                domainRewrite:
                                  description: Sets the cookie's Domain.
                                  type: object
                                  properties:
                                    value:
                                      type: string
                                      minLength: 1
                                      maxLength: 4096
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      description: The new domain.
                                  required:
                                    - value
                                secure:
                                  description: True adds Secure, false removes it, absent leaves it.
                                  type: boolean
                                sameSite:
                                  description: Sets the cookie's SameSite.
                                  type: string
                                  enum:
                                    - Strict
                                    - Lax
                                    - None
                              required:
                                - name
                          slowStartPolicy:
                            description: Raises a new endpoint's share of the requests gradually.
                            type: object
                            properties:
                              window:
                                type: string
                                pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+)$
                                description: How long a new endpoint takes to reach its full share.
                              aggression:
                                default: "1.0"
                                description: "The shape of the ramp: 1.0 is a straight line, and more rises sooner."
                                type: string
                                pattern: ^([0-9]+([.][0-9]+)?|[.][0-9]+)$
                              minWeightPercent:
                                default: 10
                                description: The percentage of its full share that an endpoint starts with.
                                type: integer
                                format: int32
                                minimum: 0
                                maximum: 100
                            required:
                              - window
                        required:
                          - name
                          - port
                    include:
                      description: Uses a child's `tcpproxy`, in place of `services`.
                      type: object
                      properties:
                        name:
                          type: string
                          description: The child HTTPProxy. It must not be a root.
                        namespace:
                          description: The child's namespace, if it is not this one.
                          type: string
                      required:
                        - name
                    includes:
                      description: An older spelling of `include`.
                      type: object
                      properties:
                        name:
                          type: string
                          description: The child HTTPProxy. It must not be a root.
                        namespace:
                          description: The child's namespace, if it is not this one.
                          type: string
                      required:
                        - name
                    loadBalancerPolicy:
                      description: How an endpoint is chosen.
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
                    healthCheckPolicy:
                      description: Has Envoy probe each endpoint by connecting.
                      type: object
                      properties:
                        intervalSeconds:
                          description: Seconds between probes. 10 if absent.
                          type: integer
                          format: int64
                        timeoutSeconds:
                          description: Seconds before a probe fails. 2 if absent.
                          type: integer
                          format: int64
                        unhealthyThresholdCount:
                          description: Failures that take an endpoint out. 3 if absent.
                          type: integer
                          format: int32
                        healthyThresholdCount:
                          description: Successes that bring an endpoint back. 2 if absent.
                          type: integer
                          format: int32
              description: The host, the routes and the includes of this HTTPProxy.
            status:
              default:
                currentStatus: NotReconciled
                description: Waiting for controller
                observedGeneration: -1
              type: object
              properties:
                currentStatus:
                  description: valid, invalid, orphaned, or NotReconciled at first.
                  type: string
                observedGeneration:
                  description: The generation of the object that this status is about, or -1 before Bulkhead has seen it.
                  type: integer
                  format: int64
                description:
                  description: The state in a sentence.
                  type: string
                conditions:
                  description: The state in detail. `Valid` lists every fault.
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
                routes:
                  description: How many routes serve, counting this object and all below it.
                  type: object
                  properties:
                    serving:
                      type: integer
                      format: int64
                      minimum: 0
                      description: The routes that serve.
                    total:
                      type: integer
                      format: int64
                      minimum: 0
                      description: All routes. A held include counts as one.
                    score:
                      type: string
                      description: "`serving` and `total` together, such as `3/4`."
                  required:
                    - serving
                    - total
                    - score
                nodes:
                  description: Each part of this spec that does not serve in full.
                  type: array
                  items:
                    type: object
                    properties:
                      path:
                        type: string
                        description: Where it is in the spec, such as `spec.routes[1]`.
                      match:
                        description: The requests that this part matches.
                        type: string
                      verdict:
                        type: string
                        enum:
                          - Degraded
                          - Held
                          - Dropped
                        description: Degraded serves in part. Held keeps its match and answers 5xx. Dropped is left out.
                      conditions:
                        description: What is wrong with this part.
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
                      - path
                      - verdict
                parents:
                  description: Each place where this object is included or attached.
                  type: array
                  items:
                    type: object
                    properties:
                      host:
                        type: string
                        description: The host that this object serves under.
                      name:
                        type: string
                        description: The HTTPProxy that includes this one, or that it is attached to.
                      namespace:
                        type: string
                        description: That HTTPProxy's namespace.
                      conditions:
                        description: What this object's routes inherit there.
                        type: array
                        items:
                          type: object
                          properties:
                            prefix:
                              description: "The path starts with this text: `/foo` also takes `/foobar`."
                              type: string
                            exact:
                              description: The path is this text. For routes only.
                              type: string
                            regex:
                              description: This RE2 expression matches the whole path. For routes only.
                              type: string
                            header:
                              description: One test of a request header.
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
                            queryParameter:
                              description: One test of a query parameter.
                              type: object
                              properties:
                                name:
                                  type: string
                                  description: The query parameter to test, in this letter case.
                                present:
                                  description: Matches if the query has the parameter, whatever its value.
                                  type: boolean
                                exact:
                                  description: Matches if the value is this text.
                                  type: string
                                prefix:
                                  description: Matches if the value starts with this text.
                                  type: string
                                suffix:
                                  description: Matches if the value ends with this text.
                                  type: string
                                contains:
                                  description: Matches if the value contains this text.
                                  type: string
                                regex:
                                  description: Matches if this RE2 expression matches the whole value.
                                  type: string
                                ignoreCase:
                                  description: Compares text without regard to letter case. A regex is not affected.
                                  type: boolean
                              required:
                                - name
                    required:
                      - host
                      - name
                      - namespace
                shares:
                  description: Each route that shares its match by weight.
                  type: array
                  items:
                    type: object
                    properties:
                      path:
                        type: string
                        description: The route, such as `spec.routes[0]`.
                      host:
                        type: string
                        description: The host on which it shares a match with other objects' routes.
                      match:
                        type: string
                        description: The match that is shared.
                      weight:
                        type: integer
                        format: int64
                        minimum: 0
                        description: The weight of its services that have a ready endpoint.
                      totalWeight:
                        type: integer
                        format: int64
                        minimum: 0
                        description: The weight of all routes that share the match.
                      share:
                        type: string
                        description: The part of the requests that it gets, such as `9.1%`.
                    required:
                      - path
                      - host
                      - match
                      - weight
                      - totalWeight
                      - share
                loadBalancer:
                  description: Where clients reach Envoy.
                  type: object
                  properties:
                    ingress:
                      description: One entry for each address.
                      type: array
                      items:
                        type: object
                        properties:
                          ip:
                            description: The load balancer's IP address.
                            type: string
                          hostname:
                            description: The load balancer's DNS name.
                            type: string
                          ipMode:
                            description: VIP or Proxy, as on the Service.
                            type: string
                          ports:
                            description: The state of each port, as on the Service.
                            type: array
                            items:
                              type: object
                              properties:
                                port:
                                  type: integer
                                  format: int32
                                  description: The port's number.
                                protocol:
                                  type: string
                                  description: TCP, UDP or SCTP.
                                error:
                                  description: What the load balancer found wrong with the port.
                                  type: string
                                  maxLength: 316
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                              required:
                                - port
                                - protocol
                            x-kubernetes-list-type: atomic
                      x-kubernetes-list-type: atomic
              description: Which parts of this HTTPProxy serve, and why the others do not.
          required:
            - metadata
            - spec
          description: Routes for one host, or a part of them that another HTTPProxy includes.
---
# Source: bulkhead/templates/crds.yaml
# Generated from src/api by `npm run generate:deploy`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: routepolicies.bulkhead.dev
spec:
  group: bulkhead.dev
  names:
    kind: RoutePolicy
    listKind: RoutePolicyList
    plural: routepolicies
    singular: routepolicy
    shortNames:
      - rpol
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Kind
          jsonPath: .spec.targetRefs[0].kind
          type: string
        - name: Target
          jsonPath: .spec.targetRefs[0].name
          type: string
        - name: Accepted
          jsonPath: .status.conditions[?(@.type=="Accepted")].status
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
                targetRefs:
                  description: What the policy applies to. A route may also name it in an `ExtensionRef` filter.
                  type: array
                  items:
                    type: object
                    properties:
                      group:
                        description: The target's API group, such as `gateway.networking.k8s.io`. That of its kind if absent.
                        type: string
                      kind:
                        type: string
                        minLength: 1
                        description: Gateway, ListenerSet, HTTPRoute, GRPCRoute, Ingress or HTTPProxy.
                      name:
                        type: string
                        minLength: 1
                        description: An object in this namespace.
                      sectionName:
                        description: Narrows it to one listener of a Gateway or a ListenerSet, or to one named rule of a route.
                        type: string
                        minLength: 1
                    required:
                      - kind
                      - name
                  maxItems: 16
                allowOptOut:
                  description: Lets a RoutePolicy on a narrower target switch off this one's access controls.
                  type: boolean
                optOut:
                  description: Fields such as `basicAuth`. Switches those access controls off for this policy's targets, where a wider policy has them and sets `allowOptOut`.
                  type: array
                  items:
                    type: string
                    minLength: 1
                ipAllowPolicy:
                  description: Admits only clients with these addresses. It cannot be used with `ipDenyPolicy`.
                  type: array
                  items:
                    type: object
                    properties:
                      source:
                        type: string
                        enum:
                          - Peer
                          - Remote
                        description: "`Peer` tests the address of the connection. `Remote` tests the client's address as trusted proxies report it."
                      cidr:
                        type: string
                        description: A range such as `10.0.0.0/8`, or one address.
                    required:
                      - source
                      - cidr
                ipDenyPolicy:
                  description: Refuses clients with these addresses. It cannot be used with `ipAllowPolicy`.
                  type: array
                  items:
                    type: object
                    properties:
                      source:
                        type: string
                        enum:
                          - Peer
                          - Remote
                        description: "`Peer` tests the address of the connection. `Remote` tests the client's address as trusted proxies report it."
                      cidr:
                        type: string
                        description: A range such as `10.0.0.0/8`, or one address.
                    required:
                      - source
                      - cidr
                basicAuth:
                  type: object
                  properties:
                    secretName:
                      type: string
                      minLength: 1
                      description: An Opaque Secret in this namespace, with htpasswd lines under the key `auth`. The hashes may be bcrypt, apr1 or SHA.
                    layout:
                      description: With `Map`, the Secret has an entry for each user instead, whose value is the hash.
                      type: string
                      enum:
                        - File
                        - Map
                    realm:
                      description: The realm that a client is told. `Restricted` by default.
                      type: string
                      maxLength: 255
                    userHeader:
                      description: A request header that gives the backend the user's name. A client's own is replaced.
                      type: string
                      minLength: 1
                      maxLength: 255
                  required:
                    - secretName
                  description: Asks for a user name and password. The backend does not get the Authorization header.
                apiKeyAuth:
                  type: object
                  properties:
                    secretName:
                      type: string
                      minLength: 1
                      description: An Opaque Secret in this namespace. Each entry has a client's name, and that client's key as its value.
                    keySources:
                      description: Where to look for the key, each with one field. The first that a request has decides. The header X-API-Key by default.
                      type: array
                      items:
                        type: object
                        properties:
                          header:
                            description: A request header. `Bearer ` before the key is ignored.
                            type: string
                            minLength: 1
                            maxLength: 255
                          query:
                            description: A query parameter.
                            type: string
                            minLength: 1
                            maxLength: 255
                          cookie:
                            description: A cookie.
                            type: string
                            minLength: 1
                            maxLength: 255
                      maxItems: 8
                    clientHeader:
                      description: A request header that gives the backend the client's name. A client's own is replaced.
                      type: string
                      minLength: 1
                      maxLength: 255
                  required:
                    - secretName
                  description: Asks for an API key. The backend does not get the key.
                jwtProviders:
                  description: Requests need a JWT from one of these providers, or get 401.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        description: What `jwtVerificationPolicy.require` calls this provider.
                      default:
                        description: Only this provider's tokens pass, unless `require` names another.
                        type: boolean
                      issuer:
                        description: The `iss` that a token must have. Any if absent.
                        type: string
                      audiences:
                        description: A token's `aud` must be one of these. Any if absent.
                        type: array
                        items:
                          type: string
                      remoteJWKS:
                        description: Where Envoy fetches the signing keys.
                        type: object
                        properties:
                          uri:
                            type: string
                            minLength: 1
                            description: The HTTP or HTTPS address of the key set. With `service`, only its path.
                          validation:
                            description: How to verify the key server's certificate.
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
                          timeout:
                            description: How long a fetch may take. 1s if absent.
                            type: string
                            pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+)$
                          cacheDuration:
                            description: How long fetched keys are kept.
                            type: string
                            pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+)$
                          dnsLookupFamily:
                            description: Which addresses of the key server to look up.
                            type: string
                            enum:
                              - auto
                              - v4
                              - v6
                          service:
                            description: The Service that serves the key set.
                            type: object
                            properties:
                              name:
                                type: string
                                minLength: 1
                                description: The Service's name.
                              namespace:
                                description: Its namespace, if it is not this one. A ReferenceGrant there must allow it.
                                type: string
                                minLength: 1
                              port:
                                type: integer
                                minimum: 1
                                maximum: 65535
                                description: The Service's port.
                            required:
                              - name
                              - port
                        required:
                          - uri
                      localJWKS:
                        description: The signing keys, in place of `remoteJWKS`.
                        type: object
                        properties:
                          secretName:
                            type: string
                            minLength: 1
                            description: A Secret in this namespace.
                          key:
                            type: string
                            minLength: 1
                            description: The Secret's key whose value is the JWKS.
                        required:
                          - secretName
                          - key
                      forwardJWT:
                        description: Passes the token on to the backend.
                        type: boolean
                      claimsToHeaders:
                        description: Claims that the backend gets as headers. A client's own headers of these names are removed.
                        type: array
                        items:
                          type: object
                          properties:
                            claim:
                              type: string
                              minLength: 1
                              maxLength: 256
                              description: The claim. Dots reach into an object.
                            header:
                              type: string
                              minLength: 1
                              maxLength: 64
                              description: The request header that gets its value.
                          required:
                            - claim
                            - header
                        maxItems: 16
                    required:
                      - name
                  maxItems: 8
                jwtVerificationPolicy:
                  description: Which JWTs this policy accepts.
                  type: object
                  properties:
                    require:
                      description: The one of this policy's providers that must accept the token.
                      type: string
                    disabled:
                      description: This policy asks for no token. It does not switch off another's JWT, which takes `optOut`.
                      type: boolean
                    requiredClaims:
                      description: A token must satisfy every entry, or its request gets 403.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            minLength: 1
                            maxLength: 256
                            description: The claim. Dots reach into an object, as in `realm_access.roles`.
                          values:
                            type: array
                            items:
                              type: string
                              minLength: 1
                            minItems: 1
                            maxItems: 64
                            description: The claim must be one of these, or a list that has one. `scope` and `scp` count as lists.
                        required:
                          - name
                          - values
                      maxItems: 16
                oidc:
                  description: Browsers must sign in at an OpenID provider.
                  type: object
                  properties:
                    provider:
                      type: object
                      properties:
                        issuer:
                          description: The `iss` of its ID tokens. Required with `jwksURI`.
                          type: string
                          minLength: 1
                          maxLength: 2048
                        authorizationEndpoint:
                          type: string
                          minLength: 1
                          maxLength: 2048
                          description: Where a browser is sent to sign in.
                        tokenEndpoint:
                          type: string
                          minLength: 1
                          maxLength: 2048
                          description: Where Envoy gets tokens. With `service`, only its path.
                        endSessionEndpoint:
                          description: Where a browser is sent to sign out. Without it, the session at the provider goes on.
                          type: string
                          minLength: 1
                          maxLength: 2048
                        jwksURI:
                          description: The keys by which Envoy verifies the ID token on each request. With `service`, only their path.
                          type: string
                          minLength: 1
                          maxLength: 2048
                        service:
                          description: The Service at which Envoy reaches `tokenEndpoint` and `jwksURI`.
                          type: object
                          properties:
                            name:
                              type: string
                              minLength: 1
                              description: The Service's name.
                            namespace:
                              description: Its namespace, if it is not this one. A ReferenceGrant there must allow it.
                              type: string
                              minLength: 1
                            port:
                              type: integer
                              minimum: 1
                              maximum: 65535
                              description: The Service's port.
                          required:
                            - name
                            - port
                        validation:
                          description: Which certificate the provider must present to Envoy. By default, one for its name from a public CA.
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
                      required:
                        - authorizationEndpoint
                        - tokenEndpoint
                      description: The provider's endpoints, from its `/.well-known/openid-configuration`.
                    clientID:
                      type: string
                      minLength: 1
                      maxLength: 256
                      description: The client that is registered at the provider.
                    secretName:
                      type: string
                      minLength: 1
                      description: A Secret in this namespace with the key `client-secret`. With a `cookie-secret` too, sessions outlive a change of the first.
                    clientAuthentication:
                      description: How Envoy sends the client secret. `client_secret_post` if absent.
                      type: string
                      enum:
                        - client_secret_post
                        - client_secret_basic
                    scopes:
                      description: What to ask for besides `openid`.
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 256
                      maxItems: 32
                    callbackPath:
                      description: The path of the redirect URI. By default `oauth2/callback` below the route's path prefix.
                      type: string
                      minLength: 1
                      maxLength: 256
                    signOutPath:
                      description: The path that signs out. By default `oauth2/sign_out` below the route's path prefix.
                      type: string
                      minLength: 1
                      maxLength: 256
                    shareSession:
                      description: One sign-in holds for all of a namespace's routes on a host that have this policy, and not only for one object's.
                      type: boolean
                    forwardAccessToken:
                      description: The backend gets the access token in `Authorization`.
                      type: boolean
                    requiredClaims:
                      description: The ID token must satisfy every entry, or requests get 403.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            minLength: 1
                            maxLength: 256
                            description: The claim. Dots reach into an object, as in `realm_access.roles`.
                          values:
                            type: array
                            items:
                              type: string
                              minLength: 1
                            minItems: 1
                            maxItems: 64
                            description: The claim must be one of these, or a list that has one. `scope` and `scp` count as lists.
                        required:
                          - name
                          - values
                      maxItems: 16
                    claimsToHeaders:
                      description: Claims that the backend gets as headers. A client's own headers of these names are removed.
                      type: array
                      items:
                        type: object
                        properties:
                          claim:
                            type: string
                            minLength: 1
                            maxLength: 256
                            description: The claim. Dots reach into an object.
                          header:
                            type: string
                            minLength: 1
                            maxLength: 64
                            description: The request header that gets its value.
                        required:
                          - claim
                          - header
                      maxItems: 16
                  required:
                    - provider
                    - clientID
                    - secretName
                authorization:
                  description: Has an authorization server allow or deny each request.
                  type: object
                  properties:
                    serviceType:
                      description: The protocol that the authorization server speaks. The default is `grpc`.
                      type: string
                      enum:
                        - grpc
                        - http
                    httpSettings:
                      description: Settings for an authorization server of type `http`.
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
                    extensionRef:
                      description: The ExtensionService of the authorization server.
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
                    authPolicy:
                      description: The authorization settings for routes that have no `authPolicy` of their own.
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
                      description: How long a check may take.
                      type: string
                      pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+|infinity|infinite)$
                    failOpen:
                      description: Lets a request through if the authorization server does not answer. Otherwise the request gets 403.
                      type: boolean
                    withRequestBody:
                      description: Sends the request's body to the authorization server too.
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
                forwardAuth:
                  description: A server that must admit each request, such as oauth2-proxy.
                  type: object
                  properties:
                    service:
                      description: The server, as a Service. Give this or `url`.
                      type: object
                      properties:
                        name:
                          type: string
                          minLength: 1
                          description: The Service's name.
                        namespace:
                          description: Its namespace, if it is not this one. A ReferenceGrant there must allow it.
                          type: string
                          minLength: 1
                        port:
                          type: integer
                          minimum: 1
                          maximum: 65535
                          description: The Service's port.
                      required:
                        - name
                        - port
                    url:
                      description: The server, as a URL. Unless it is that of a Service in this namespace, the administrator's `limits` must allow it.
                      type: string
                      minLength: 1
                      maxLength: 2048
                    validation:
                      description: Which certificate the server must present. It overrides a BackendTLSPolicy.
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
                    serviceType:
                      description: "How the server is asked: by a plain request (the default), or by Envoy's `ext_authz` API."
                      type: string
                      enum:
                        - http
                        - grpc
                    path:
                      description: "With `service` and `http`: the path to ask, with any query. `/` if absent."
                      type: string
                      maxLength: 2048
                    method:
                      description: "With `http`: the method to ask with. `GET` if absent."
                      type: string
                      enum:
                        - GET
                        - HEAD
                        - POST
                        - PUT
                        - PATCH
                        - DELETE
                        - OPTIONS
                    responseTimeout:
                      description: How long a check may take. 10s if absent.
                      type: string
                      pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+)$
                    withRequestBody:
                      description: Sends the request's body to the authorization server too.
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
                    headersToServer:
                      description: The client's headers that the server sees. All of them if absent.
                      type: array
                      items:
                        type: string
                      maxItems: 64
                    setHeaders:
                      description: "With `http`: more headers for the server, with the variables of `requestHeadersPolicy`."
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            minLength: 1
                            description: The header's name.
                          value:
                            type: string
                            minLength: 1
                            description: The header's value.
                        required:
                          - name
                          - value
                      maxItems: 64
                    context:
                      description: "With `grpc`: pairs that go with each check."
                      type: object
                      additionalProperties:
                        type: string
                    headersToBackend:
                      description: The headers of an approval that the backend gets. A client's own copy is always removed. A gRPC server may set others too.
                      type: array
                      items:
                        type: string
                      maxItems: 64
                    headersToClient:
                      description: "With `http`: the headers of an approval that are added to the response. `Set-Cookie` if absent."
                      type: array
                      items:
                        type: string
                      maxItems: 64
                    refusals:
                      description: With `http`. `Relay`, the default, gives the client the server's 3xx or 4xx whole. `StatusOnly` gives it a bare 401 or 403, and 500 for any other status.
                      type: string
                      enum:
                        - Relay
                        - StatusOnly
                    signIn:
                      description: Turns the server's 401 into a redirect.
                      type: object
                      properties:
                        url:
                          type: string
                          minLength: 1
                          maxLength: 2048
                          description: "The sign-in page: a URL, or a path on the request's host. It may hold the variables of a header's value."
                        redirectParameter:
                          description: The query parameter that tells the page where to send the client back. `rd` if absent.
                          type: string
                          minLength: 1
                          maxLength: 64
                        redirectValue:
                          description: "What that parameter holds: the request's whole URL (the default), or its path and query."
                          type: string
                          enum:
                            - URL
                            - Path
                            - None
                      required:
                        - url
                rateLimitPolicy:
                  description: Limits the rate of requests.
                  type: object
                  properties:
                    local:
                      description: A limit that each Envoy counts for each route.
                      type: object
                      properties:
                        requests:
                          type: integer
                          format: int32
                          minimum: 1
                          description: Requests allowed in each `unit` of time.
                        unit:
                          type: string
                          enum:
                            - second
                            - minute
                            - hour
                          description: The time over which requests are counted.
                        burst:
                          description: How many requests above the limit may pass in a burst, after a quiet time.
                          type: integer
                          format: int32
                        responseStatusCode:
                          description: The status that a request over the limit gets. The default is 429.
                          type: integer
                          format: int32
                          minimum: 400
                          maximum: 599
                        responseHeadersToAdd:
                          description: Headers for the response to a request over the limit.
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                minLength: 1
                                description: The header's name.
                              value:
                                type: string
                                minLength: 1
                                description: The header's value.
                            required:
                              - name
                              - value
                        perClient:
                          description: Counts for each client. `{}` is for each address.
                          type: object
                          properties:
                            also:
                              description: A second limit for each client, over a longer `unit`.
                              type: object
                              properties:
                                requests:
                                  type: integer
                                  format: int32
                                  minimum: 1
                                  description: Requests allowed in each `unit` of time.
                                unit:
                                  type: string
                                  enum:
                                    - second
                                    - minute
                                    - hour
                                  description: The time over which requests are counted.
                                burst:
                                  description: How many requests above the limit may pass in a burst, after a quiet time.
                                  type: integer
                                  format: int32
                              required:
                                - requests
                                - unit
                            headerName:
                              description: Tells clients apart by this header, and not by their address. Requests without it share one limit.
                              type: string
                              minLength: 1
                            exemptCIDRs:
                              description: Addresses or ranges that are not limited. Not with `headerName`.
                              type: array
                              items:
                                type: string
                                minLength: 1
                      required:
                        - requests
                        - unit
                    global:
                      description: A limit that the rate limit service counts for all Envoys together.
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
                corsPolicy:
                  description: "CORS: which requests a browser may send from pages of other origins."
                  type: object
                  properties:
                    allowOrigin:
                      type: array
                      items:
                        type: string
                      minItems: 1
                      description: "The origins that may send requests: `*`, exact origins or RE2 expressions."
                    allowMethods:
                      type: array
                      items:
                        type: string
                        pattern: ^[a-zA-Z0-9!#$%&'*+.^_`|~-]+$
                      minItems: 1
                      description: The methods that other origins may use.
                    allowHeaders:
                      description: The request headers that other origins may send.
                      type: array
                      items:
                        type: string
                        pattern: ^[a-zA-Z0-9!#$%&'*+.^_`|~-]+$
                      minItems: 1
                    exposeHeaders:
                      description: The response headers that scripts of other origins may read.
                      type: array
                      items:
                        type: string
                        pattern: ^[a-zA-Z0-9!#$%&'*+.^_`|~-]+$
                      minItems: 1
                    allowCredentials:
                      description: Lets other origins send cookies and other credentials.
                      type: boolean
                    allowPrivateNetwork:
                      description: Lets a public page call this host on a private network.
                      type: boolean
                    maxAge:
                      description: How long a browser may cache the answer to a preflight request. `0` turns that off.
                      type: string
                      pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+|0)$
                  required:
                    - allowOrigin
                    - allowMethods
                timeoutPolicy:
                  description: Time limits, such as `1m30s`, or `infinity` for none.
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
                    connect:
                      description: How long a connection to the backend may take to open. 2s if absent.
                      type: string
                      pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+)$
                retryPolicy:
                  description: Tries a failed request again.
                  type: object
                  properties:
                    count:
                      default: 1
                      description: The most retries. 0 means 1, and -1 means none.
                      type: integer
                      format: int64
                      minimum: -1
                    perTryTimeout:
                      description: How long each attempt may take.
                      type: string
                      pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+|infinity|infinite)$
                    retryOn:
                      description: The failures to retry, by Envoy's names. `5xx` if absent.
                      type: array
                      items:
                        type: string
                        enum:
                          - 5xx
                          - gateway-error
                          - reset
                          - reset-before-request
                          - connect-failure
                          - envoy-ratelimited
                          - retriable-4xx
                          - refused-stream
                          - retriable-status-codes
                          - retriable-headers
                          - http3-post-connect-failure
                          - cancelled
                          - deadline-exceeded
                          - internal
                          - resource-exhausted
                          - unavailable
                    retriableStatusCodes:
                      description: The statuses that `retriable-status-codes` in `retryOn` stands for.
                      type: array
                      items:
                        type: integer
                        format: int32
                    retryOnIfIdempotent:
                      description: Further failures to retry, unless the method is POST, PATCH or LOCK.
                      type: array
                      items:
                        type: string
                        enum:
                          - 5xx
                          - gateway-error
                          - reset
                          - reset-before-request
                          - connect-failure
                          - envoy-ratelimited
                          - retriable-4xx
                          - refused-stream
                          - retriable-status-codes
                          - retriable-headers
                          - http3-post-connect-failure
                          - cancelled
                          - deadline-exceeded
                          - internal
                          - resource-exhausted
                          - unavailable
                pathRewritePolicy:
                  description: Edits the path before it is forwarded.
                  type: object
                  properties:
                    replacePrefix:
                      description: Replacements for the matched prefix.
                      type: array
                      items:
                        type: object
                        properties:
                          prefix:
                            description: This entry applies where the route's whole prefix, with all that it inherits, is this text. An entry without a prefix applies everywhere else.
                            type: string
                            minLength: 1
                          replacement:
                            type: string
                            minLength: 1
                            description: What the backend sees in place of the prefix.
                        required:
                          - replacement
                    replaceRegex:
                      description: Replaces the path, in place of `replacePrefix`.
                      type: object
                      properties:
                        pattern:
                          type: string
                          minLength: 1
                          description: An RE2 expression for the whole path. A path that does not match stays as it is.
                        replacement:
                          type: string
                          minLength: 1
                          maxLength: 1024
                          description: The new path. `$1` to `$9` are the pattern's groups, and `$$` is a dollar sign.
                      required:
                        - pattern
                        - replacement
                requestHeadersPolicy:
                  description: Edits the headers of requests.
                  type: object
                  properties:
                    set:
                      description: Headers to write, in place of any with the same name.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            minLength: 1
                            description: The header's name.
                          value:
                            type: string
                            minLength: 1
                            description: The header's value.
                        required:
                          - name
                          - value
                    remove:
                      description: The names of headers to remove.
                      type: array
                      items:
                        type: string
                responseHeadersPolicy:
                  description: Edits the headers of responses.
                  type: object
                  properties:
                    set:
                      description: Headers to write, in place of any with the same name.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            minLength: 1
                            description: The header's name.
                          value:
                            type: string
                            minLength: 1
                            description: The header's value.
                        required:
                          - name
                          - value
                    remove:
                      description: The names of headers to remove.
                      type: array
                      items:
                        type: string
                cookieRewritePolicies:
                  description: Edits cookies that backends set.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        maxLength: 4096
                        pattern: ^[^()<>@,;:\\"\/[\]?={} \t\x7f\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f]+$
                        description: The cookie whose Set-Cookie header is edited.
                      pathRewrite:
                        description: Sets the cookie's Path.
                        type: object
                        properties:
                          value:
                            type: string
                            minLength: 1
                            maxLength: 4096
                            pattern: ^[^;\x7f\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f]+$
                            description: The new path.
                        required:
                          - value
                      domainRewrite:
                        description: Sets the cookie's Domain.
                        type: object
                        properties:
                          value:
                            type: string
                            minLength: 1
                            maxLength: 4096
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The new domain.
                        required:
                          - value
                      secure:
                        description: True adds Secure, false removes it, absent leaves it.
                        type: boolean
                      sameSite:
                        description: Sets the cookie's SameSite.
                        type: string
                        enum:
                          - Strict
                          - Lax
                          - None
                    required:
                      - name
                internalRedirectPolicy:
                  description: Has Envoy follow a backend's redirects.
                  type: object
                  properties:
                    maxInternalRedirects:
                      description: How many redirects Envoy follows for one request.
                      type: integer
                      format: int32
                    redirectResponseCodes:
                      description: The statuses to follow. 302 if absent.
                      type: array
                      items:
                        type: integer
                        enum:
                          - 301
                          - 302
                          - 303
                          - 307
                          - 308
                        format: int32
                    allowCrossSchemeRedirect:
                      default: Never
                      description: Whether the scheme may change. SafeOnly forbids going from HTTP to HTTPS.
                      type: string
                      enum:
                        - Always
                        - Never
                        - SafeOnly
                    denyRepeatedRouteRedirect:
                      description: Stops at a redirect that leads to a route already visited.
                      type: boolean
                enableWebsockets:
                  description: Whether a request may upgrade to a WebSocket. False refuses that on an HTTPRoute too.
                  type: boolean
                loadBalancerPolicy:
                  description: How an endpoint is chosen.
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
                          cookieHashOptions:
                            description: Hashes a cookie that the application sets.
                            type: object
                            properties:
                              cookieName:
                                type: string
                                minLength: 1
                                description: The cookie's name.
                            required:
                              - cookieName
                          hashPath:
                            description: Hashes the request's path.
                            type: string
                            enum:
                              - WithQuery
                              - WithoutQuery
                healthCheckPolicy:
                  description: Has Envoy probe each endpoint over HTTP.
                  type: object
                  properties:
                    path:
                      type: string
                      description: The path that a probe requests.
                    host:
                      description: A probe's Host header. `contour-envoy-healthcheck` if absent.
                      type: string
                    expectedStatuses:
                      description: The statuses that pass. 200 if absent.
                      type: array
                      items:
                        type: object
                        properties:
                          start:
                            type: integer
                            format: int64
                            minimum: 100
                            maximum: 599
                            description: The first status in the range.
                          end:
                            type: integer
                            format: int64
                            minimum: 101
                            maximum: 600
                            description: The first status past the range.
                        required:
                          - start
                          - end
                    intervalSeconds:
                      description: Seconds between probes. 10 if absent.
                      type: integer
                      format: int64
                    timeoutSeconds:
                      description: Seconds before a probe fails. 2 if absent.
                      type: integer
                      format: int64
                    unhealthyThresholdCount:
                      description: Failures that take an endpoint out. 3 if absent.
                      type: integer
                      format: int64
                      minimum: 0
                    healthyThresholdCount:
                      description: Successes that bring an endpoint back. 2 if absent.
                      type: integer
                      format: int64
                      minimum: 0
                  required:
                    - path
                outlierDetection:
                  description: Stops sending requests to an endpoint whose answers keep failing.
                  type: object
                  properties:
                    ejectOn:
                      description: "What counts as an error besides a failed connection: any 5xx (the default), or 502, 503 and 504."
                      type: string
                      enum:
                        - 5xx
                        - gateway-error
                    consecutiveErrors:
                      description: Errors in a row that eject an endpoint. 5 if absent.
                      type: integer
                      format: int32
                      minimum: 1
                    baseEjectionTime:
                      description: How long its first ejection lasts. Each further one adds as much. 30s if absent.
                      type: string
                      pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+)$
                    maxEjectionTime:
                      description: The longest ejection. 5m if absent.
                      type: string
                      pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+)$
                    maxEjectionPercent:
                      description: The share of a backend's endpoints that may be ejected at once. 50 if absent.
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 100
                sessionPersistence:
                  description: Keeps each client on one endpoint.
                  type: object
                  properties:
                    type:
                      description: "What carries the session: `Cookie` (the default) or `Header`."
                      type: string
                    cookie:
                      description: The cookie that carries the session, for the type `Cookie`.
                      type: object
                      properties:
                        name:
                          description: The cookie's name. If absent, each route has a name of its own.
                          type: string
                        path:
                          description: The cookie's Path. The default is `/`.
                          type: string
                        lifetimeType:
                          description: "`Session` (the default) ends with the browser. `Permanent` has `absoluteTimeout` as its Max-Age."
                          type: string
                        domain:
                          description: The cookie's Domain.
                          type: string
                        sameSite:
                          description: The cookie's SameSite.
                          type: string
                          enum:
                            - Strict
                            - Lax
                            - None
                        secure:
                          description: Whether the cookie is Secure. If absent, it is Secure on HTTPS only.
                          type: boolean
                    header:
                      description: The header that carries the session, for the type `Header`.
                      type: object
                      properties:
                        name:
                          type: string
                          minLength: 1
                          description: Responses have this header, and the client sends it back.
                      required:
                        - name
                    absoluteTimeout:
                      description: How long a session lasts. For ever, if absent.
                      type: string
                      pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+)$
                    idleTimeout:
                      description: How long a session lasts with no request. For ever, if absent.
                      type: string
                      pattern: ^(((\d*(\.\d*)?h)|(\d*(\.\d*)?m)|(\d*(\.\d*)?s)|(\d*(\.\d*)?ms)|(\d*(\.\d*)?us)|(\d*(\.\d*)?µs)|(\d*(\.\d*)?ns))+)$
                maxRequestBodySize:
                  description: The largest request body, as a quantity such as 10Mi. A larger one gets 413. 0 means no limit.
                  anyOf:
                    - type: integer
                    - type: string
                  x-kubernetes-int-or-string: true
                errorPages:
                  description: Pages that replace the body of error responses. For each status, the narrowest policy's wins.
                  type: array
                  items:
                    type: object
                    properties:
                      statusCodes:
                        type: array
                        items:
                          type: integer
                          minimum: 400
                          maximum: 599
                        minItems: 1
                        description: The statuses that get this page, whether the backend or Envoy answers with them. The status stays.
                      configMap:
                        description: The page, from a ConfigMap. Give this or `service`.
                        type: object
                        properties:
                          name:
                            type: string
                            minLength: 1
                            description: The ConfigMap's name, in this namespace.
                          key:
                            type: string
                            minLength: 1
                            description: The entry of its `data` that has the page, of 32 KiB at most.
                          contentType:
                            description: The page's Content-Type. By default `text/html; charset=utf-8`.
                            type: string
                            minLength: 1
                            maxLength: 256
                        required:
                          - name
                          - key
                      service:
                        description: The page, from a Service that Envoy asks each time.
                        type: object
                        properties:
                          name:
                            type: string
                            minLength: 1
                            description: The Service's name, in this namespace.
                          port:
                            type: integer
                            minimum: 1
                            maximum: 65535
                            description: The Service's port.
                          path:
                            description: The path to GET, `/` by default. The header X-Code has the status, and X-Format the client's Accept.
                            type: string
                            pattern: ^/
                            maxLength: 1024
                        required:
                          - name
                          - port
                    required:
                      - statusCodes
                  maxItems: 16
                responseRewritePolicy:
                  description: Rewrites redirects and cookies, for a backend that does not know the address under which clients reach it.
                  type: object
                  properties:
                    location:
                      description: Replaces the beginning of the URL in `Location` and `Refresh`.
                      type: object
                      properties:
                        from:
                          type: string
                          minLength: 1
                          maxLength: 1024
                          description: What the backend writes.
                        to:
                          type: string
                          minLength: 1
                          maxLength: 1024
                          description: What the client gets instead.
                      required:
                        - from
                        - to
                    cookieDomain:
                      description: Replaces the `Domain` of any cookie. Letter case and a leading dot are ignored.
                      type: object
                      properties:
                        from:
                          type: string
                          minLength: 1
                          maxLength: 1024
                          description: What the backend writes.
                        to:
                          type: string
                          minLength: 1
                          maxLength: 1024
                          description: What the client gets instead.
                      required:
                        - from
                        - to
                    cookiePath:
                      description: Replaces the beginning of the `Path` of any cookie.
                      type: object
                      properties:
                        from:
                          type: string
                          minLength: 1
                          maxLength: 1024
                          description: What the backend writes.
                        to:
                          type: string
                          minLength: 1
                          maxLength: 1024
                          description: What the client gets instead.
                      required:
                        - from
                        - to
                disableCompression:
                  description: Turns off Envoy's compression of responses.
                  type: boolean
                stripTrailingSlashInRedirects:
                  description: A redirect that keeps the request's path leaves out its final `/`, unless a query follows, as ingress-nginx's redirect to HTTPS does.
                  type: boolean
                directResponsePolicy:
                  description: Answers every request that passes the access controls, in place of the backends.
                  type: object
                  properties:
                    statusCode:
                      type: integer
                      minimum: 200
                      maximum: 599
                      description: The status of the response.
                    body:
                      description: The body of the response. The default is an empty body.
                      type: string
                  required:
                    - statusCode
                luaPolicy:
                  description: Runs Lua on each request, if the administrator allows it.
                  type: object
                  properties:
                    script:
                      type: string
                      minLength: 1
                      maxLength: 65536
                      description: Defines `envoy_on_request`, `envoy_on_response` or both.
                  required:
                    - script
                tracingPolicy:
                  description: How requests are traced, if the administrator has tracing.
                  type: object
                  properties:
                    overallSampling:
                      description: The percentage of requests that are traced, such as `0.5`. As configured if absent.
                      type: string
                      pattern: ^(100(\.0*)?|[0-9]?[0-9](\.[0-9]*)?)$
                    operationName:
                      description: The name of a request's span.
                      type: string
                      minLength: 1
                      maxLength: 256
                accessLogPolicy:
                  description: Whether requests are written to Envoy's access logs.
                  type: object
                  properties:
                    disabled:
                      type: boolean
                      description: Leaves the requests out. `false` undoes a broader policy's.
                  required:
                    - disabled
              description: The targets, and what to apply to them. Access controls add up with those of other policies. For any other setting, the policy with the narrowest target wins.
            status:
              default:
                observedGeneration: -1
              type: object
              properties:
                observedGeneration:
                  description: The generation that the conditions are about.
                  type: integer
                  format: int64
                conditions:
                  description: "`Accepted`, `ResolvedRefs` and `Ready`."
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
                ancestors:
                  description: An entry for each Gateway, HTTPProxy or Ingress that the policy affects.
                  type: array
                  items:
                    type: object
                    properties:
                      ancestorRef:
                        type: object
                        properties:
                          group:
                            description: Its API group.
                            type: string
                          kind:
                            description: Gateway, HTTPProxy or Ingress.
                            type: string
                          namespace:
                            description: Its namespace.
                            type: string
                          name:
                            type: string
                            description: Its name.
                          sectionName:
                            description: One of its listeners.
                            type: string
                        required:
                          - name
                        description: The object under which the policy applies.
                      controllerName:
                        type: string
                        description: The controller that wrote this entry.
                      conditions:
                        description: Whether the policy applies there, and works.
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
                    required:
                      - ancestorRef
                      - controllerName
                  maxItems: 16
              description: Whether the object is accepted and in effect. Bulkhead writes this.
          required:
            - metadata
            - spec
          description: Access controls and traffic policies for the routes of any API.
---
# Source: bulkhead/templates/crds.yaml
# Generated from src/api by `npm run generate:deploy`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: tlscertificatedelegations.projectcontour.io
spec:
  group: projectcontour.io
  names:
    kind: TLSCertificateDelegation
    listKind: TLSCertificateDelegationList
    plural: tlscertificatedelegations
    singular: tlscertificatedelegation
    shortNames:
      - tlscerts
  scope: Namespaced
  versions:
    - name: v1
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
                delegations:
                  type: array
                  items:
                    type: object
                    properties:
                      secretName:
                        type: string
                        description: A Secret in this namespace. Others refer to it as `namespace/name`.
                      targetNamespaces:
                        type: array
                        items:
                          type: string
                        description: The namespaces that may use it. A list that holds only `*` means all of them.
                    required:
                      - secretName
                      - targetNamespaces
                  description: Which Secret is lent, and to whom.
              required:
                - delegations
              description: The grants that this namespace makes.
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
              description: Bulkhead writes nothing here. A missing grant shows on the object that needs it.
          required:
            - metadata
            - spec
          description: Lets other namespaces use Secrets of this one.


---
# Source: bulkhead/templates/rbac-readers.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bulkhead:bulkhead:view
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - { apiGroups: [projectcontour.io], resources: [httpproxies, tlscertificatedelegations, extensionservices], verbs: [get, list, watch] }
  - { apiGroups: [bulkhead.dev], resources: [routepolicies, gatewayparameters, hostgrants], verbs: [get, list, watch] }
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gatewayclasses, gateways, listenersets, httproutes, grpcroutes, tlsroutes, tcproutes, udproutes, backendtlspolicies, referencegrants]
    verbs: [get, list, watch]
---
# Source: bulkhead/templates/rbac-readers.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bulkhead:bulkhead:settings-readers
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
rules:
  - { apiGroups: [networking.k8s.io], resources: [ingressclasses], verbs: [list] }
  - { apiGroups: [gateway.networking.k8s.io], resources: [gatewayclasses], verbs: [list] }
---
# Source: bulkhead/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bulkhead:bulkhead:watch
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
rules:
  - { apiGroups: [projectcontour.io], resources: [httpproxies, tlscertificatedelegations, extensionservices], verbs: [get, list, watch] }
  - { apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [get, list, watch] }
  - { apiGroups: [bulkhead.dev], resources: [routepolicies], verbs: [get, list, watch] }
  - { apiGroups: [""], resources: [services, secrets, configmaps], verbs: [get, list, watch] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
  - { apiGroups: [projectcontour.io], resources: [httpproxies/status, extensionservices/status], verbs: [patch] }
  - { apiGroups: [networking.k8s.io], resources: [ingresses/status], verbs: [patch] }
  - { apiGroups: [bulkhead.dev], resources: [routepolicies/status], verbs: [patch] }
  - { apiGroups: [""], resources: [events], verbs: [create] }
---
# Source: bulkhead/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bulkhead:bulkhead:gateways
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
rules:
  - { apiGroups: [gateway.networking.k8s.io], resources: [gateways, listenersets, httproutes, grpcroutes, tlsroutes, tcproutes, udproutes, backendtlspolicies, referencegrants], verbs: [get, list, watch] }
  - { apiGroups: [gateway.networking.k8s.io], resources: [gateways/status, listenersets/status, httproutes/status, grpcroutes/status, tlsroutes/status, tcproutes/status, udproutes/status, backendtlspolicies/status], verbs: [patch] }
  - { apiGroups: [bulkhead.dev], resources: [gatewayparameters], verbs: [list, watch] }
  - { apiGroups: [""], resources: [services, secrets, serviceaccounts], verbs: [get, list, watch, create, patch, delete] }
  - { apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, create, patch, delete] }
  - { apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [get, list, watch, create, patch, delete] }
  - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list, watch, create, patch, delete] }
  - { apiGroups: [""], resources: [pods], verbs: [list, watch] }
---
# Source: bulkhead/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bulkhead:bulkhead:gateway-classes
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
rules:
  - { apiGroups: [gateway.networking.k8s.io], resources: [gatewayclasses], verbs: [get, list, watch] }
  - { apiGroups: [gateway.networking.k8s.io], resources: [gatewayclasses/status], verbs: [patch] }
  - { apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch] }
---
# Source: bulkhead/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bulkhead:bulkhead:host-grants
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
rules:
  - { apiGroups: [bulkhead.dev], resources: [hostgrants], verbs: [get, list, watch] }
  - { apiGroups: [bulkhead.dev], resources: [hostgrants/status], verbs: [patch] }
---
# Source: bulkhead/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bulkhead:bulkhead:ingress-classes
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
rules:
  - { apiGroups: [networking.k8s.io], resources: [ingressclasses], verbs: [list] }
---
# Source: bulkhead/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bulkhead:bulkhead:namespaces
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
rules:
  - { apiGroups: [""], resources: [namespaces], verbs: [list, watch] }
---
# Source: bulkhead/templates/rbac-readers.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bulkhead:bulkhead:settings-readers
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: bulkhead:bulkhead:settings-readers
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated" }

---
# Source: bulkhead/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bulkhead:bulkhead:watch
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: bulkhead:bulkhead:watch
subjects:
  - kind: ServiceAccount
    name: bulkhead-controller
    namespace: "bulkhead"
---
# Source: bulkhead/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bulkhead:bulkhead:gateways
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: bulkhead:bulkhead:gateways
subjects:
  - kind: ServiceAccount
    name: bulkhead-controller
    namespace: "bulkhead"
---
# Source: bulkhead/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bulkhead:bulkhead:gateway-classes
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: bulkhead:bulkhead:gateway-classes
subjects:
  - kind: ServiceAccount
    name: bulkhead-controller
    namespace: "bulkhead"
---
# Source: bulkhead/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bulkhead:bulkhead:host-grants
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: bulkhead:bulkhead:host-grants
subjects:
  - kind: ServiceAccount
    name: bulkhead-controller
    namespace: "bulkhead"
---
# Source: bulkhead/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bulkhead:bulkhead:ingress-classes
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: bulkhead:bulkhead:ingress-classes
subjects:
  - kind: ServiceAccount
    name: bulkhead-controller
    namespace: "bulkhead"
---
# Source: bulkhead/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bulkhead:bulkhead:namespaces
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: bulkhead:bulkhead:namespaces
subjects:
  - kind: ServiceAccount
    name: bulkhead-controller
    namespace: "bulkhead"

---
# Source: bulkhead/templates/rbac-readers.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: bulkhead:bulkhead:settings-readers
  namespace: "bulkhead"
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
rules:
  - { apiGroups: [""], resources: [configmaps], resourceNames: [bulkhead-controller-settings], verbs: [get] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [bulkhead-controller, bulkhead-controller-settings], verbs: [get] }
---
# Source: bulkhead/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: bulkhead:bulkhead:own
  namespace: "bulkhead"
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
rules:
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, create, patch, delete] }
  - { apiGroups: [""], resources: [services], verbs: [list, watch] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
  - { apiGroups: [projectcontour.io], resources: [contourconfigurations], verbs: [get] }
  - { apiGroups: [""], resources: [configmaps], verbs: [list, watch, create, update, delete] }
  - { apiGroups: [bulkhead.dev], resources: [gatewayparameters], verbs: [list, watch] }
  - { apiGroups: [""], resources: [secrets], verbs: [create] }
  - { apiGroups: [""], resources: [secrets], resourceNames: [bulkhead-controller-gateway-ca], verbs: [get, list, watch, update] }
  - { apiGroups: [""], resources: [secrets], verbs: [create] }
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [bulkhead-ca-bulkhead, contourcert-bulkhead, envoycert-bulkhead]
    verbs: [get, update]
---
# Source: bulkhead/templates/rbac-readers.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: bulkhead:bulkhead:settings-readers
  namespace: "bulkhead"
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: bulkhead:bulkhead:settings-readers
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated" }
---
# Source: bulkhead/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: bulkhead:bulkhead:own
  namespace: "bulkhead"
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: bulkhead:bulkhead:own
subjects:
  - kind: ServiceAccount
    name: bulkhead-controller
    namespace: "bulkhead"
---
# Source: bulkhead/templates/controller.yaml
apiVersion: v1
kind: Service
metadata:
  name: bulkhead-controller
  namespace: "bulkhead"
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
spec:
  ipFamilies: [IPv4]
  selector:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
  ports:
    - { name: xds, port: 8001, targetPort: xds }
    - { name: metrics, port: 8000, targetPort: metrics }
---
# Source: bulkhead/templates/envoy-services.yaml
apiVersion: v1
kind: Service
metadata:
  name: bulkhead-envoy
  namespace: "bulkhead"
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: envoy
    app.kubernetes.io/version: "0.1.0"
spec:
  type: LoadBalancer
  ipFamilies: [IPv4]
  externalTrafficPolicy: Local
  selector:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: envoy
  ports:
    - name: http
      port: 80
      targetPort: http
    - name: https
      port: 443
      targetPort: https
---
# Source: bulkhead/templates/envoy-services.yaml
# A Service of its own, so that the load balancer does not publish the stats.
apiVersion: v1
kind: Service
metadata:
  name: bulkhead-stats
  namespace: "bulkhead"
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: envoy
    app.kubernetes.io/version: "0.1.0"
spec:
  clusterIP: None
  ipFamilies: [IPv4]
  selector:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: envoy
  ports:
    - { name: metrics, port: 8002, targetPort: metrics }

---
# Source: bulkhead/templates/controller.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bulkhead-controller
  namespace: "bulkhead"
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels:
      app.kubernetes.io/name: bulkhead
      app.kubernetes.io/instance: "bulkhead"
      app.kubernetes.io/component: controller
  template:
    metadata:
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/instance: bulkhead
        app.kubernetes.io/name: bulkhead
        app.kubernetes.io/version: 0.1.0
      annotations:
        checksum/config: cdeae7e1f596247faa8574997caf0b820920995d25f7dadafed8b592389b626a
    spec:
      serviceAccountName: bulkhead-controller
      securityContext:
        fsGroup: 65532
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: bulkhead
              app.kubernetes.io/instance: "bulkhead"
              app.kubernetes.io/component: controller
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: bulkhead
              app.kubernetes.io/instance: "bulkhead"
              app.kubernetes.io/component: controller
      containers:
        - name: bulkhead
          image: "bulkhead:0.1.0"
          imagePullPolicy: IfNotPresent
          command: [bulkhead]
          args:
            - serve
            - --incluster
            - --config-path=/config/bulkhead.yaml
            - --log-format=text
            - "--xds-address=0.0.0.0"
            - "--http-address=0.0.0.0"
            - "--health-address=0.0.0.0"
            - "--stats-address=0.0.0.0"
            - "--envoy-service-http-address=0.0.0.0"
            - "--envoy-service-https-address=0.0.0.0"
            - --envoy-service-name=bulkhead-envoy
            - --leader-election-resource-name=bulkhead-controller
            - --ingress-class-name=bulkhead
            - --default-classes
            - --unclassed-ingresses=auto
            - --gateway-controller-name=bulkhead.dev/gateway-controller
            - --gateway-xds-address=bulkhead-controller.bulkhead.svc
            - --gateway-envoy-image=docker.io/envoyproxy/envoy:distroless-v1.40.2
            - --gateway-helper-image=bulkhead:0.1.0
            - --certgen
            - --secrets-name-suffix=-bulkhead
            - --certificate-lifetime=365
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          ports:
            - { name: xds, containerPort: 8001 }
            - { name: metrics, containerPort: 8000 }
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 5
          # Lenient, because the first build of a large cluster keeps the process busy.
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: config, mountPath: /config, readOnly: true }
      volumes:
        - name: config
          configMap:
            name: bulkhead-controller

---
# Source: bulkhead/templates/envoy.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bulkhead-envoy
  namespace: "bulkhead"
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: envoy
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxSurge: 25%, maxUnavailable: 0 }
  selector:
    matchLabels:
      app.kubernetes.io/name: bulkhead
      app.kubernetes.io/instance: "bulkhead"
      app.kubernetes.io/component: envoy
  template:
    metadata:
      labels:
        app.kubernetes.io/component: envoy
        app.kubernetes.io/instance: bulkhead
        app.kubernetes.io/name: bulkhead
        app.kubernetes.io/version: 0.1.0
      annotations:
        checksum/bootstrap: 44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a
    spec:
      serviceAccountName: bulkhead-envoy
      terminationGracePeriodSeconds: 300
      securityContext:
        fsGroup: 65532
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: bulkhead
              app.kubernetes.io/instance: "bulkhead"
              app.kubernetes.io/component: envoy
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: bulkhead
              app.kubernetes.io/instance: "bulkhead"
              app.kubernetes.io/component: envoy
      initContainers:
        - name: bootstrap
          image: "bulkhead:0.1.0"
          imagePullPolicy: IfNotPresent
          command: [bulkhead]
          args:
            - bootstrap
            - /config/envoy.json
            - --xds-address=bulkhead-controller.bulkhead.svc
            - --dns-lookup-family=v4
            - --log-format=text
            - --namespace=bulkhead
            - --resources-dir=/config/resources
            - --envoy-cafile=/certs/ca.crt
            - --envoy-cert-file=/certs/tls.crt
            - --envoy-key-file=/certs/tls.key
            - --merge=/additions/additions.yaml
            - --memory-limit=1Gi
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 50m
              memory: 96Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: config, mountPath: /config }
            - { name: additions, mountPath: /additions, readOnly: true }
      containers:
        - name: envoy
          image: "docker.io/envoyproxy/envoy:distroless-v1.40.2"
          imagePullPolicy: IfNotPresent
          command: [envoy]
          args:
            - --config-path
            - /config/envoy.json
            - --service-cluster
            - bulkhead-envoy
            - --service-node
            - $(POD_NAME)
            - --log-level
            - warn
            - --disable-hot-restart
            - --concurrency
            - "8"
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: CONTOUR_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          ports:
            - name: http
              containerPort: 8080
            - name: https
              containerPort: 8443
            - { name: metrics, containerPort: 8002 }
          # There is no liveness probe: restarting an Envoy that has lost the controller would lose its configuration.
          readinessProbe:
            httpGet: { path: /ready, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 5
          lifecycle:
            preStop:
              httpGet: { path: /shutdown, port: 8090 }
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 250m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: config, mountPath: /config, readOnly: true }
            - { name: certs, mountPath: /certs, readOnly: true }
            - { name: admin, mountPath: /admin }
        # No liveness probe here either: a restart would run the hook, and drain an Envoy that is to stay.
        - name: shutdown-manager
          image: "bulkhead:0.1.0"
          imagePullPolicy: IfNotPresent
          command: [bulkhead]
          args: [envoy, sidecar, "--serve-address=0.0.0.0", --log-format=text]
          # Not a readiness probe, so that a busy sidecar never takes a healthy Envoy out of its Service.
          startupProbe:
            httpGet: { path: /healthz, port: 8090 }
            periodSeconds: 1
            failureThreshold: 120
            timeoutSeconds: 5
          lifecycle:
            preStop:
              exec:
                command:
                  - bulkhead
                  - envoy
                  - shutdown
                  # Envoy stays ready meanwhile, because kube-proxy drops a terminating Pod whose probe fails.
                  - --drain-delay=15s
                  - --check-interval=1s
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 50m
              memory: 96Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: admin, mountPath: /admin }
      volumes:
        - { name: config, emptyDir: {} }
        - { name: admin, emptyDir: {} }
        - name: additions
          configMap:
            name: bulkhead-envoy
        # Unless it is the user's, the controller makes this Secret, and the Pod waits for it.
        - name: certs
          secret:
            secretName: "envoycert-bulkhead"

---
# Source: bulkhead/templates/ingress-class.yaml
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: "bulkhead"
  labels:
    app.kubernetes.io/name: bulkhead
    app.kubernetes.io/instance: "bulkhead"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
  annotations:
    bulkhead.dev/takes-unclassed: "true"
    bulkhead.dev/installation: bulkhead/bulkhead-controller
spec:
  controller: bulkhead.dev/ingress-controller

---
# Generated from src/api by `npm run generate:deploy`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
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

---
# Generated from src/api by `npm run generate:deploy`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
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

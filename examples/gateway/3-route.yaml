# A team's route to its Service `shop`. A bad edit leaves the last valid rules serving.
apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: shop
  namespace: shop
  annotations:
    bulkhead.dev/on-invalid: FallBack
spec:
  parentRefs:
    - { name: public, namespace: edge }
  hostnames: [shop.example.com]
  rules:
    - matches:
        - path: { type: PathPrefix, value: /store }
      filters:
        - type: RequestRedirect
          requestRedirect:
            path: { type: ReplacePrefixMatch, replacePrefixMatch: / }
    - backendRefs:
        - { name: shop, port: 80 }
      timeouts: { request: 30s }

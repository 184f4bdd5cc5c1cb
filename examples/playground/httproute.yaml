# The API team has a host of its own, and uses Gateway API.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: api
  namespace: api
spec:
  parentRefs:
    - { name: shared, namespace: edge }
  hostnames: [api.localhost]
  rules:
    - backendRefs:
        - { name: api, port: 80 }
    - matches:
        - path: { type: PathPrefix, value: /orders }
      backendRefs:
        - { name: orders, port: 80 }

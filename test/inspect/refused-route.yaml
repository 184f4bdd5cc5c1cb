# Breaks a CEL rule of its CRD. The checks of the package and of the image give it to `bulkhead check`.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: { name: no-port }
spec:
  rules:
    - backendRefs: [{ name: web }]

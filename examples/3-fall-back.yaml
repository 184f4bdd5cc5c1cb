# With this annotation, an edit that brings an error leaves the last valid spec serving.
apiVersion: projectcontour.io/v1
kind: HTTPProxy
metadata:
  name: checkout
  namespace: shop
  annotations:
    bulkhead.dev/on-invalid: FallBack
spec:
  virtualhost:
    from:
      - name: apps
        namespace: edge
  routes:
    - conditions:
        - prefix: /checkout
      services:
        - name: shop
          port: 80

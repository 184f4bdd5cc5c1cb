# A misspelt Service, in the object of 3-fall-back.yaml.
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
        - name: shpo
          port: 80

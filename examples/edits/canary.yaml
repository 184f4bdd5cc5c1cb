# The same match as `admin` in 2-attach.yaml, from the same namespace: it takes 100 of every 1100 requests.
apiVersion: projectcontour.io/v1
kind: HTTPProxy
metadata:
  name: admin-canary
  namespace: admin
spec:
  virtualhost:
    from:
      - name: apps
        namespace: edge
  routes:
    - conditions:
        - prefix: /admin
      services:
        - name: admin-canary
          port: 443
          weight: 100
          validation:
            caSecret: backend-ca
            subjectName: admin

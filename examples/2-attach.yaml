# A host that apps join on their own. Its owner only says which namespaces may, and where.
apiVersion: projectcontour.io/v1
kind: HTTPProxy
metadata:
  name: apps
  namespace: edge
spec:
  virtualhost:
    fqdn: apps.localhost
    tls:
      secretName: apps-tls
  allowChildren:
    - namespaces: [admin]
    - namespaces: [shop]
      conditions:
        - prefix: /shop
---
apiVersion: projectcontour.io/v1
kind: HTTPProxy
metadata:
  name: admin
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
        - name: admin
          port: 443
          weight: 1000
          validation:
            caSecret: backend-ca
            subjectName: admin

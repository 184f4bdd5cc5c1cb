# The platform team owns the host, and delegates a part of it to each of two teams.
apiVersion: projectcontour.io/v1
kind: HTTPProxy
metadata:
  name: site
  namespace: edge
spec:
  virtualhost:
    fqdn: site.localhost
  routes:
    - services:
        - name: home
          port: 80
  includes:
    - name: shop
      namespace: shop
      conditions:
        - prefix: /shop
    - name: blog
      namespace: blog
      conditions:
        - prefix: /blog
---
apiVersion: projectcontour.io/v1
kind: HTTPProxy
metadata:
  name: shop
  namespace: shop
spec:
  routes:
    - services:
        - name: shop
          port: 80
---
apiVersion: projectcontour.io/v1
kind: HTTPProxy
metadata:
  name: blog
  namespace: blog
spec:
  routes:
    - services:
        - name: blog
          port: 80

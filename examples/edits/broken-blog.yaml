# The blog team's mistake: its Service has no port 8080.
apiVersion: projectcontour.io/v1
kind: HTTPProxy
metadata:
  name: blog
  namespace: blog
spec:
  routes:
    - services:
        - name: blog
          port: 8080

# The wiki team has a host of its own, and uses Ingress.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: wiki
  namespace: wiki
spec:
  rules:
    - host: wiki.localhost
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: wiki, port: { number: 80 } }
          - path: /search
            pathType: Prefix
            backend:
              service: { name: search, port: { number: 80 } }

# The same policy on an HTTPProxy, an Ingress and an HTTPRoute. The user is ann, and the password is sesame.
apiVersion: v1
kind: Secret
metadata:
  name: staff
  namespace: shop
stringData:
  auth: ann:$apr1$example1$4EInBDGdkWzb5mwkW0nMK1
---
apiVersion: bulkhead.dev/v1alpha1
kind: RoutePolicy
metadata:
  name: staff-only
  namespace: shop
spec:
  targetRefs:
    - { kind: HTTPProxy, name: shop }
  basicAuth:
    secretName: staff
---
apiVersion: v1
kind: Secret
metadata:
  name: staff
  namespace: wiki
stringData:
  auth: ann:$apr1$example1$4EInBDGdkWzb5mwkW0nMK1
---
apiVersion: bulkhead.dev/v1alpha1
kind: RoutePolicy
metadata:
  name: staff-only
  namespace: wiki
spec:
  targetRefs:
    - { kind: Ingress, name: wiki }
  basicAuth:
    secretName: staff
---
apiVersion: v1
kind: Secret
metadata:
  name: staff
  namespace: api
stringData:
  auth: ann:$apr1$example1$4EInBDGdkWzb5mwkW0nMK1
---
apiVersion: bulkhead.dev/v1alpha1
kind: RoutePolicy
metadata:
  name: staff-only
  namespace: api
spec:
  targetRefs:
    - { kind: HTTPRoute, name: api }
  basicAuth:
    secretName: staff

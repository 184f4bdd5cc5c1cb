# The administrator's part. The chart makes such a class; gateway.class.parameters gives it parameters.
apiVersion: bulkhead.dev/v1alpha1
kind: GatewayParameters
metadata:
  name: standard
  namespace: default
spec:
  replicas: 1
  concurrency: 2
  drainSeconds: 5
  resources:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { memory: 1Gi }
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: example
spec:
  controllerName: bulkhead.dev/gateway-controller
  parametersRef: { group: bulkhead.dev, kind: GatewayParameters, name: standard, namespace: default }

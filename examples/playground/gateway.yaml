# The playground's Gateway. The controller's `gateway.gatewayRef` names it, so it shares the Envoy
# that serves HTTPProxies and Ingresses. examples/gateway has a Gateway with Envoys of its own.
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: bulkhead
spec:
  controllerName: bulkhead.dev/gateway-controller
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: shared
  namespace: edge
spec:
  gatewayClassName: bulkhead
  listeners:
    - name: http
      protocol: HTTP
      port: 80
      allowedRoutes:
        namespaces: { from: All }
  # Teams may add HTTPS listeners, with certificates of their own.
  allowedListeners:
    namespaces: { from: All }

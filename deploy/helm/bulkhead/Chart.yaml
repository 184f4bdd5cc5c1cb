apiVersion: v2
name: bulkhead
description: A Kubernetes ingress controller for Envoy, in which a wrong object harms only itself
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [ingress, envoy, httpproxy]

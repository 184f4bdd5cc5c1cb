# The defaults of the first release's chart, which `helm upgrade --reuse-values` puts in place of today's.
image:
  repository: bulkhead
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []
config: {}
ipFamily: IPv4
watchNamespaces: []
rootNamespaces: []
crds:
  install: true
  adopt: false
contour:
  mode: ""
ingressClass:
  create: true
  name: ""
  takeUnclassed: auto
gateway:
  enabled: auto
  provision: true
  class:
    create: auto
    name: ""
    controllerName: ""
    parameters: ""
rbac:
  create: true
  listNamespaces: false
certificates:
  lifetimeDays: 365
  controllerSecret: ""
  envoySecret: ""
controller:
  replicas: 2
  debug: false
  logFormat: text
  extraArgs: []
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }
  disruptionBudget: { enabled: true, maxUnavailable: 1 }
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
  priorityClassName: ""
envoy:
  kind: Deployment
  replicas: 2
  image:
    repository: envoyproxy/envoy
    tag: distroless-v1.40.2
    pullPolicy: IfNotPresent
  logLevel: warn
  concurrency: 0
  extraArgs: []
  bootstrap: {}
  resources:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { memory: 1Gi }
  helperResources:
    requests: { cpu: 10m, memory: 80Mi }
    limits: { memory: 256Mi }
  drain:
    delay: 15s
    checkInterval: 1s
    gracePeriodSeconds: 300
  service:
    type: LoadBalancer
    annotations: {}
    externalTrafficPolicy: Local
    loadBalancerClass: ""
    loadBalancerSourceRanges: []
    ports: { http: 80, https: 443 }
    nodePorts: { http: 0, https: 0 }
  hostPorts: { enabled: false, http: 80, https: 443 }
  autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 10, targetCPUUtilizationPercentage: 70 }
  disruptionBudget: { enabled: true, maxUnavailable: 1 }
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
  priorityClassName: ""
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: { type: RuntimeDefault }
networkPolicy:
  enabled: false
  metricsFrom: []
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

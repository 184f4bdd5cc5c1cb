# No image is published. Build one from the repository's Dockerfile, and name it here.
image:
  repository: bulkhead
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Bulkhead's configuration file; see docs/reference/configuration.md. A change rolls the controller.
config: {}

# IPv4, IPv6 or DualStack: what Envoy and the controller listen on, and what their Services get.
ipFamily: IPv4

# Empty watches the whole cluster. With a list, Bulkhead's RBAC permissions are limited to those namespaces.
watchNamespaces: []
# Empty allows roots in every namespace.
rootNamespaces: []

crds:
  # Installs and upgrades the CRDs, unless they are there already and belong to something else.
  # They are kept on uninstall, because deleting a CRD deletes every object of its kind.
  install: true
  # Takes over CRDs that belong to something else, such as Contour. Give Helm --take-ownership too.
  adopt: false

# Needed where the cluster has Contour's CRDs; see docs/platform-teams/from-contour.md.
contour:
  # ownClass: serves only this release's class, beside Contour.
  # shadow: serves Contour's objects too, on its own Envoys, and writes nothing to the cluster.
  # takeOver: serves Contour's objects and writes their status. Stop Contour's controller first.
  mode: ""

ingressClass:
  create: true
  # Empty is the release's name.
  name: ""
  # Whether objects with no class, or the class contour or bulkhead, are served as well.
  # auto: yes, unless a name is set above or another release serves them already.
  # A new install also leaves Ingresses with no class alone if another controller has an IngressClass.
  takeUnclassed: auto

# For taking over from ingress-nginx; see docs/platform-teams/from-ingress-nginx.md. These are added to `config.ingressNginx`.
ingressNginx:
  # The Ingress classes that get its behaviour, such as [nginx].
  classes: []
  # beside: leaves the status of those Ingresses to ingress-nginx, so DNS that follows it stays there.
  # takeOver: writes Bulkhead's address into it. That is the default, but where ingress-nginx is installed you must choose.
  mode: ""
  # Serves the common directives of its snippets.
  allowSnippets: false

# Gateway API; see docs/reference/gateway-api.md. Its CRDs are not part of this chart.
gateway:
  # Grants the permissions to read it and to write its status.
  # auto: yes, unless watchNamespaces is set, because GatewayClasses need a cluster-wide permission.
  enabled: auto
  # Grants the permissions to create each Gateway's Deployment, Service, Secret and ServiceAccount.
  provision: true
  class:
    # auto: if the cluster has Gateway API's CRDs.
    create: auto
    # Empty is the release's name.
    name: ""
    # Empty is bulkhead.dev/gateway-controller for the release that takes unclassed objects, and a distinct name for every other release.
    controllerName: ""
    # The name of a GatewayParameters in the release's namespace.
    parameters: ""

rbac:
  create: true
  # For namespaceSelector in allowChildren. This permission is cluster-wide, so with watchNamespaces it is given only on request.
  listNamespaces: false
  # For HostGrants, in the same way.
  listHostGrants: false

# mTLS between Envoy and the controller. By default the controller keeps its own CA, and renews the certificates itself.
certificates:
  lifetimeDays: 365
  # To bring your own, as from cert-manager, name two Secrets that hold tls.crt, tls.key and ca.crt.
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
  # Empty spreads over nodes and zones, where that is possible.
  topologySpreadConstraints: []
  priorityClassName: ""

envoy:
  # Deployment or DaemonSet.
  kind: Deployment
  replicas: 2
  image:
    repository: envoyproxy/envoy
    tag: distroless-v1.40.2
    pullPolicy: IfNotPresent
  logLevel: warn
  # Worker threads. 0 leaves the choice to Envoy.
  concurrency: 0
  extraArgs: []
  # Merged into the bootstrap; see docs/reference/envoy.md.
  bootstrap: {}
  # The most connections that one Envoy takes from clients. 0 for no limit but memory.
  maxConnections: 0
  # Envoy sheds load to stay below its memory limit.
  resources:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { memory: 1Gi }
  # For the container that writes the bootstrap, and the sidecar, which checks passwords and drains Envoy.
  helperResources:
    requests: { cpu: 50m, memory: 96Mi }
    limits: { memory: 256Mi }
  drain:
    # How long a stopping Envoy goes on taking connections, for the load balancer to notice.
    delay: 15s
    checkInterval: 1s
    # After this many seconds, connections that are still open are cut.
    gracePeriodSeconds: 300
  service:
    # LoadBalancer, NodePort or ClusterIP.
    type: LoadBalancer
    annotations: {}
    # Local keeps the client's address.
    externalTrafficPolicy: Local
    loadBalancerClass: ""
    loadBalancerSourceRanges: []
    ports: { http: 80, https: 443 }
    # 0 lets Kubernetes choose.
    nodePorts: { http: 0, https: 0 }
    # The keys of ingress-nginx's tcp-services and udp-services, such as [22, 5432]. They are host ports too, if those are enabled.
    tcpPorts: []
    udpPorts: []
  # Pod Security's baseline and restricted levels both forbid host ports.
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

# For both kinds of Pod. Envoy and the other containers in its Pod must run as one user, because they share the admin socket.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: { type: RuntimeDefault }

networkPolicy:
  enabled: false
  # Who may scrape the metrics ports. Empty is anyone.
  metricsFrom: []

# Needs the Prometheus Operator's CRDs.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

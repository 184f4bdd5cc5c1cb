# Bulkhead's own image. No image is published, so build one and name it here.
image:
  # The image's name, with its registry, such as registry.example.com/bulkhead.
  repository: bulkhead
  # The image's tag. Empty is the chart's version.
  tag: ""
  # Pins the image to a digest, written as sha256:HEX.
  digest: ""
  # When the node pulls the image: Always, IfNotPresent or Never.
  pullPolicy: IfNotPresent
# The Secrets for pulling both images, such as [{ name: registry }].
imagePullSecrets: []

# What the names of the objects start with, and the name of the classes. Empty is the release's name.
# Set it on each alias when one parent chart has this chart twice. Changing it later replaces every object.
fullnameOverride: ""
# For a parent chart, whose dependency can say `condition: bulkhead.enabled`.
enabled: true
# The values that a parent chart shares with its subcharts. This chart reads none of them.
global: {}

# Bulkhead's configuration file; see docs/reference/configuration.md. A change restarts the controllers, one at a time.
config: {}

# What Envoy and the controller listen on, and which addresses their Services get: IPv4, IPv6 or DualStack.
# On a cluster that has only IPv6, `helm install` uses IPv6 by itself. Argo CD and `helm template` cannot see that.
ipFamily: IPv4

# The namespaces that Bulkhead watches. Its RBAC permissions are limited to them too. Empty is the whole cluster.
watchNamespaces: []
# The namespaces that may have root HTTPProxies. Empty is every namespace.
rootNamespaces: []

crds:
  # Installs and upgrades the CRDs, unless they are there already and belong to something else.
  # They are kept on uninstall, because deleting a CRD deletes every object of its kind.
  install: true
  # Takes over CRDs that belong to something else, such as Contour. Give Helm --take-ownership too.
  adopt: false

# Needed where the cluster has Contour's CRDs; see docs/platform-teams/from-contour.md.
contour:
  # How to run beside Contour. With ownClass, Bulkhead serves only this release's class.
  # With shadow, it serves Contour's objects too, on its own Envoys, and writes nothing to the cluster.
  # With takeOver, it serves Contour's objects and writes their status. Stop Contour's controller first.
  mode: ""

ingressClass:
  # Creates the IngressClass.
  create: true
  # The class that this release serves. Empty is the release's name.
  name: ""
  # Whether objects with no class, or the class contour or bulkhead, are served as well: auto, true or false.
  # With auto they are, unless a name is set above or another release serves them already.
  # A new install also leaves Ingresses with no class alone if another controller has an IngressClass.
  takeUnclassed: auto

# For taking over from ingress-nginx; see docs/platform-teams/from-ingress-nginx.md. These are added to `config.ingressNginx`.
ingressNginx:
  # The Ingress classes that get ingress-nginx's behaviour, such as [nginx].
  classes: []
  # Who writes the status of those Ingresses. With beside, ingress-nginx does, so DNS that follows status stays there.
  # With takeOver, Bulkhead does. That is the default, but where ingress-nginx is installed you must choose.
  mode: ""
  # Serves the common directives of ingress-nginx's snippets.
  allowSnippets: false

# Gateway API; see docs/reference/gateway-api.md. Its CRDs are not part of this chart.
gateway:
  # Grants the permissions to read Gateway API objects and to write their status: auto, true or false.
  # With auto they are granted unless watchNamespaces is set, because GatewayClasses need a cluster-wide permission.
  enabled: auto
  # Grants the permissions to create each Gateway's Envoys and their Service.
  provision: true
  class:
    # Creates a GatewayClass: auto, true or false. With auto, it is created if the cluster has Gateway API's CRDs.
    create: auto
    # The GatewayClass's name. Empty is the release's name.
    name: ""
    # The controllerName that this release answers to. Empty is bulkhead.dev/gateway-controller for the release that takes
    # objects with no class, and bulkhead.dev/gateway-controller/NAMESPACE/RELEASE for every other release.
    controllerName: ""
    # The name of a GatewayParameters in the release's namespace, for every Gateway of the class.
    parameters: ""

rbac:
  # Creates the controller's roles and their bindings.
  create: true
  # With watchNamespaces, also grants the cluster-wide permission to list namespaces. A namespaceSelector in allowChildren needs it.
  listNamespaces: false
  # With watchNamespaces, also grants the cluster-wide permission to read HostGrants.
  listHostGrants: false
  # Adds Bulkhead's and Gateway API's kinds to Kubernetes' view role, and so the right to read them to edit and admin. Not with watchNamespaces.
  aggregateToView: true
  # These groups may read the settings that the controller publishes, which hold no secret, and list IngressClasses and GatewayClasses. bulkhead status and explain use that.
  settingsReaders: [system:authenticated]

# mTLS between Envoy and the controller. By default the controller keeps its own CA, and renews the certificates itself.
certificates:
  # How many days each certificate that the controller makes is valid.
  lifetimeDays: 365
  # To bring your own certificates, as from cert-manager, name the controller's Secret here. It holds tls.crt, tls.key and ca.crt.
  controllerSecret: ""
  # The Secret with your own certificate for Envoy, in the same form. Set both Secrets or neither.
  envoySecret: ""

# The admission webhook; see docs/platform-teams/webhook.md.
webhook:
  # Makes `kubectl apply` print an object's faults, and whose traffic would change.
  enabled: false
  # With warn, every write goes through. With refuse, a write that adds an error to its object fails.
  mode: warn
  # To bring your own certificate, name its Secret here. It holds tls.crt, tls.key and ca.crt.
  certificateSecret: ""
  # With networkPolicy.enabled, who may reach the webhook, as the `from` of a NetworkPolicy. List the API server's addresses. Empty is anyone.
  from: []

controller:
  # How many controllers run. Each one serves Envoys, and the leader also writes status.
  replicas: 2
  # Logs in detail.
  debug: false
  # The format of Bulkhead's logs, in the controller and beside Envoy: text or json.
  logFormat: text
  # More flags for `bulkhead serve`.
  extraArgs: []
  # More environment variables, as in a container, such as [{ name: HTTPS_PROXY, value: "http://proxy:3128" }].
  env: []
  resources:
    # The CPU and memory that each controller requests.
    requests: { cpu: 100m, memory: 256Mi }
    # Each controller's limits. Its heap may take 70% of the memory.
    limits: { memory: 1Gi }
  # A PodDisruptionBudget, which limits how many controllers a node drain may stop at once.
  disruptionBudget: { enabled: true, maxUnavailable: 1 }
  # Annotations for the controller's Deployment.
  annotations: {}
  # Annotations for the controller's ServiceAccount.
  serviceAccountAnnotations: {}
  # Annotations for the controller's Pods.
  podAnnotations: {}
  # More labels for the controller's Pods.
  podLabels: {}
  # The labels that a node needs to run a controller. kubernetes.io/os: linux is always added.
  nodeSelector: {}
  # The taints that the controller's Pods tolerate.
  tolerations: []
  # The affinity of the controller's Pods.
  affinity: {}
  # How the controllers are spread. Empty spreads them over nodes and zones, where that is possible.
  topologySpreadConstraints: []
  # The PriorityClass of the controller's Pods.
  priorityClassName: ""
  # More volumes for the controller's Pods.
  extraVolumes: []
  # Where the controller's container mounts those volumes.
  extraVolumeMounts: []
  # More containers for the controller's Pods.
  extraContainers: []

# The shared Envoys, which serve HTTPProxies and Ingresses. A Gateway's own Envoys inherit many of these values; see docs/platform-teams/gateways.md.
envoy:
  # Deployment, or DaemonSet for an Envoy on every node.
  kind: Deployment
  # How many Envoys a Deployment has, unless autoscaling is on.
  replicas: 2
  image:
    # The name of Envoy's image. A name that starts with envoyproxy/ is pulled from docker.io.
    repository: envoyproxy/envoy
    # The tag of Envoy's image.
    tag: distroless-v1.40.2
    # Pins Envoy's image to a digest, written as sha256:HEX.
    digest: ""
    # When the node pulls Envoy's image: Always, IfNotPresent or Never.
    pullPolicy: IfNotPresent
  # How much Envoy logs: trace, debug, info, warn, error or critical. This does not affect the access log.
  logLevel: warn
  # How many worker threads each Envoy has. With 0, it has one for each 128Mi of its memory limit, or one for each CPU
  # of its CPU limit if that is fewer. Without either limit, it has one for each core of its node.
  concurrency: 0
  # More flags for Envoy.
  extraArgs: []
  # More environment variables for Envoy's container.
  env: []
  # Settings that are merged into Envoy's bootstrap; see docs/reference/envoy.md.
  bootstrap: {}
  # The most connections that one Envoy takes from clients. With 0, only memory limits them.
  maxConnections: 0
  resources:
    # The CPU and memory that each Envoy requests.
    requests: { cpu: 250m, memory: 256Mi }
    # Each Envoy's limits. Envoy sheds load to stay below its memory limit.
    limits: { memory: 1Gi }
  # For the container that writes the bootstrap, and the sidecar, which checks passwords and drains Envoy.
  helperResources:
    # The CPU and memory that each of Bulkhead's containers beside Envoy requests.
    requests: { cpu: 50m, memory: 96Mi }
    # The limits of each of those containers.
    limits: { memory: 256Mi }
  drain:
    # How long a stopping Envoy goes on taking connections. Make it longer than your load balancer takes to notice.
    delay: 15s
    # How often a stopping Envoy's open connections are counted. It stops when there are none.
    checkInterval: 1s
    # After this many seconds, connections that are still open are cut.
    gracePeriodSeconds: 300
  service:
    # The type of Envoy's Service: LoadBalancer, NodePort or ClusterIP.
    type: LoadBalancer
    # Annotations for the Service. Most load balancers are configured by them.
    annotations: {}
    # More labels for the Service.
    labels: {}
    # Local keeps the client's address. Cluster lets every node take traffic, and hides the address.
    externalTrafficPolicy: Local
    # Which implementation provides the load balancer, where the cluster has several. It cannot be changed later.
    loadBalancerClass: ""
    # The CIDRs that may connect to the load balancer. Empty is anyone.
    loadBalancerSourceRanges: []
    # The address to ask the load balancer for. Many take an annotation instead.
    loadBalancerIP: ""
    # Addresses that your network already routes to the nodes, and that should lead to Envoy.
    externalIPs: []
    # The Service's ports.
    ports: { http: 80, https: 443 }
    # The Service's node ports. With 0, Kubernetes chooses.
    nodePorts: { http: 0, https: 0 }
    # The keys of ingress-nginx's tcp-services, such as [22, 5432]. They are host ports too, if those are enabled.
    tcpPorts: []
    # The keys of ingress-nginx's udp-services, in the same way.
    udpPorts: []
  # Forwards these ports of each node to its Envoy. Pod Security's baseline and restricted levels both forbid that.
  hostPorts: { enabled: false, http: 80, https: 443 }
  # Runs Envoy on the node's own network, where it listens on containerPorts. Pod Security's baseline and restricted levels forbid that too.
  hostNetwork: false
  # The ports that Envoy listens on. It is not root, so one below 1024 needs the sysctl net.ipv4.ip_unprivileged_port_start.
  containerPorts: { http: 8080, https: 8443 }
  # A HorizontalPodAutoscaler, which scales a Deployment by the CPU that Envoy uses.
  autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 10, targetCPUUtilizationPercentage: 70 }
  # A PodDisruptionBudget, which limits how many Envoys a node drain may stop at once.
  disruptionBudget: { enabled: true, maxUnavailable: 1 }
  # Annotations for Envoy's Deployment or DaemonSet.
  annotations: {}
  # Annotations for Envoy's ServiceAccount.
  serviceAccountAnnotations: {}
  # Annotations for Envoy's Pods.
  podAnnotations: {}
  # More labels for Envoy's Pods.
  podLabels: {}
  # The labels that a node needs to run an Envoy. kubernetes.io/os: linux is always added.
  nodeSelector: {}
  # The taints that Envoy's Pods tolerate.
  tolerations: []
  # The affinity of Envoy's Pods.
  affinity: {}
  # How the Envoys are spread. Empty spreads them over nodes and zones, where that is possible.
  topologySpreadConstraints: []
  # The PriorityClass of Envoy's Pods.
  priorityClassName: ""
  # More volumes for Envoy's Pods.
  extraVolumes: []
  # Where Envoy's container mounts those volumes.
  extraVolumeMounts: []
  # More containers for Envoy's Pods.
  extraContainers: []

# Whether the cluster is OpenShift, which assigns user and group ids itself: auto, true or false. With auto, the chart looks for OpenShift's API.
# On OpenShift, the three ids below are left out unless you have changed them.
openShift: auto

# For every Pod. Envoy and the other containers in its Pod must run as one user, because they share the admin socket.
podSecurityContext:
  # Refuses to start a container as root.
  runAsNonRoot: true
  # The user id of every container.
  runAsUser: 65532
  # The group id of every container.
  runAsGroup: 65532
  # The group that owns the volumes.
  fsGroup: 65532
  # The seccomp profile. Pod Security's restricted level requires one.
  seccompProfile: { type: RuntimeDefault }

networkPolicy:
  # Creates NetworkPolicies that allow only traffic, metrics, and xDS from Envoys.
  enabled: false
  # Who may scrape the metrics ports, as the `from` of a NetworkPolicy. Empty is anyone.
  metricsFrom: []

serviceMonitor:
  # Creates ServiceMonitors for the controller and Envoy. They need the Prometheus Operator's CRDs.
  enabled: false
  # How often Prometheus scrapes them.
  interval: 30s
  # More labels for the ServiceMonitors, by which your Prometheus selects them.
  labels: {}

/* The settings that let containerd, the kubelet and kube-proxy run without cgroups and without global sysctls. */
import { DNS_ADDRESS, IMAGES, NODE_NAME, POD_RANGE } from "../layout.ts";
import { CNI_PLUGINS } from "./machine.ts";

const featureGates = { KubeletInUserNamespace: true };

/** The content of each file, by its name in the node's folder. */
export function configurationFiles(folder: string): Record<string, string> {
  return {
    "containerd.toml": containerd(folder),
    "cni/pods.conflist": JSON.stringify(CNI),
    "kubelet.json": JSON.stringify(kubelet(folder)),
    "kube-proxy.json": JSON.stringify(kubeProxy(folder)),
    "resolv.conf": "",
  };
}

function containerd(folder: string): string {
  return `version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
disable_cgroup = true
disable_apparmor = true
disable_hugetlb_controller = true
restrict_oom_score_adj = true
sandbox_image = "${IMAGES.pause}"
[plugins."io.containerd.grpc.v1.cri".containerd]
snapshotter = "overlayfs"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "${CNI_PLUGINS}"
conf_dir = "${folder}/cni"
`;
}

const CNI = {
  cniVersion: "1.0.0",
  name: "pods",
  plugins: [
    { type: "ptp", ipam: { type: "host-local", subnet: POD_RANGE, routes: [{ dst: "0.0.0.0/0" }] } },
    { type: "portmap", capabilities: { portMappings: true } },
  ],
};

function kubelet(folder: string) {
  return {
    apiVersion: "kubelet.config.k8s.io/v1beta1",
    kind: "KubeletConfiguration",
    featureGates,
    cgroupDriver: "cgroupfs",
    cgroupsPerQOS: false,
    enforceNodeAllocatable: [],
    failSwapOn: false,
    oomScoreAdj: 0,
    clusterDNS: [DNS_ADDRESS],
    clusterDomain: "cluster.local",
    resolvConf: `${folder}/resolv.conf`,
    volumePluginDir: "/var/lib/volume-plugins",
    imageGCHighThresholdPercent: 100,
    evictionHard: { "nodefs.available": "0%", "imagefs.available": "0%" },
    authentication: { x509: { clientCAFile: `${folder}/pki/ca.crt` }, webhook: { enabled: false } },
    authorization: { mode: "AlwaysAllow" },
  };
}

function kubeProxy(folder: string) {
  return {
    apiVersion: "kubeproxy.config.k8s.io/v1alpha1",
    kind: "KubeProxyConfiguration",
    featureGates,
    mode: "iptables",
    hostnameOverride: NODE_NAME,
    clusterCIDR: POD_RANGE,
    oomScoreAdj: 0,
    conntrack: { maxPerCore: 0, tcpEstablishedTimeout: "0s", tcpCloseWaitTimeout: "0s" },
    clientConnection: { kubeconfig: `${folder}/super-admin.conf` },
  };
}

/* Kubernetes itself: the control plane, containerd, the kubelet and kube-proxy, as processes on the node. */
import { randomBytes } from "node:crypto";
import { createWriteStream, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Program } from "../../cluster/process.ts";
import { API_PORT, NODE_ADDRESS, NODE_NAME, onNode, SERVICE_RANGE } from "../layout.ts";
import { run } from "./commands.ts";
import { configurationFiles } from "./configuration.ts";

const START_SECONDS = 240;

export class Components {
  constructor(
    private readonly pid: number,
    private readonly folder: string,
  ) {}

  /** Resolves once the node is Ready, and has these archives' images. */
  async start(archives: readonly string[]): Promise<void> {
    const { folder } = this;
    mkdirSync(join(folder, "cni"));
    const tokens = `${randomBytes(16).toString("hex")},test,test,system:masters\n`;
    for (const [name, content] of Object.entries({ ...configurationFiles(folder), "tokens.csv": tokens }))
      writeFileSync(join(folder, name), content);
    await Promise.all([this.startControlPlane(), this.startContainerd(archives)]);
    this.launch("kube-proxy", `--config=${folder}/kube-proxy.json`);
    const kubelet = this.launch(
      "kubelet",
      ...[
        `--config=${folder}/kubelet.json`,
        `--kubeconfig=${folder}/kubelet.conf`,
        `--node-ip=${NODE_ADDRESS}`,
      ],
    );
    await this.until(kubelet, "wait", `node/${NODE_NAME}`, "--for=condition=Ready");
  }

  async loadImages(archives: readonly string[]): Promise<void> {
    for (const name of archives)
      await this.run("ctr", "--namespace=k8s.io", "images", "import", join(this.folder, "images", name));
  }

  private async startContainerd(archives: readonly string[]): Promise<void> {
    const containerd = this.launch("containerd", `--config=${this.folder}/containerd.toml`);
    const socket = `/proc/${this.pid}/root/run/containerd/containerd.sock`;
    await containerd.until(async () => existsSync(socket), START_SECONDS);
    await this.loadImages(archives);
  }

  private async startControlPlane(): Promise<void> {
    const [folder, pki] = [this.folder, `${this.folder}/pki`];
    await this.writeCredentials();
    this.launch("etcd", "--data-dir=/run/etcd");
    const apiServer = this.launch(
      "kube-apiserver",
      ...["--etcd-servers=http://127.0.0.1:2379", `--service-cluster-ip-range=${SERVICE_RANGE}`],
      ...[`--advertise-address=${NODE_ADDRESS}`, `--secure-port=${API_PORT}`],
      ...[`--tls-cert-file=${pki}/apiserver.crt`, `--tls-private-key-file=${pki}/apiserver.key`],
      ...[`--client-ca-file=${pki}/ca.crt`, `--token-auth-file=${folder}/tokens.csv`],
      ...["--authorization-mode=Node,RBAC", "--enable-admission-plugins=NodeRestriction"],
      "--service-account-issuer=https://kubernetes.default.svc",
      ...[`--service-account-key-file=${pki}/sa.pub`, `--service-account-signing-key-file=${pki}/sa.key`],
      `--kubelet-client-certificate=${pki}/apiserver-kubelet-client.crt`,
      `--kubelet-client-key=${pki}/apiserver-kubelet-client.key`,
      "--kubelet-preferred-address-types=InternalIP",
    );
    await this.until(apiServer, "get", "--raw=/readyz");
    const alone = ["--leader-elect=false", "--secure-port=0"];
    this.launch("kube-scheduler", `--kubeconfig=${folder}/scheduler.conf`, ...alone);
    this.launch(
      "kube-controller-manager",
      ...[`--kubeconfig=${folder}/controller-manager.conf`, "--use-service-account-credentials", ...alone],
      ...[`--root-ca-file=${pki}/ca.crt`, `--service-account-private-key-file=${pki}/sa.key`],
      "--flex-volume-plugin-dir=/var/lib/volume-plugins",
    );
  }

  private async writeCredentials(): Promise<void> {
    const shared = [
      `--kubernetes-version=${await this.run("kubeadm", "version", "--output=short")}`,
      ...[`--apiserver-advertise-address=${NODE_ADDRESS}`, `--cert-dir=${this.folder}/pki`],
    ];
    await this.run("kubeadm", "init", "phase", "certs", "all", `--service-cidr=${SERVICE_RANGE}`, ...shared);
    const kubeconfigs = [`--node-name=${NODE_NAME}`, `--kubeconfig-dir=${this.folder}`];
    await this.run("kubeadm", "init", "phase", "kubeconfig", "all", ...kubeconfigs, ...shared);
  }

  /** Waits until kubectl succeeds with these arguments. */
  private until(program: Program, ...args: string[]): Promise<void> {
    const kubectl = ["kubectl", `--kubeconfig=${this.folder}/super-admin.conf`, "--cache-dir=/run/kubectl"];
    return program.until(() => this.run(...kubectl, ...args).then(() => true), START_SECONDS);
  }

  private launch(name: string, ...args: string[]): Program {
    const program = new Program(name, ["setsid", ...onNode(this.pid, this.folder), name, ...args]);
    program.child.stderr.pipe(createWriteStream(join(this.folder, "log", `${name}.log`)));
    return program;
  }

  private run(...command: string[]): Promise<string> {
    return run([...onNode(this.pid, this.folder), ...command]);
  }
}

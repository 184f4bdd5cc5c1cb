import { generateKeyPairSync, randomBytes } from "node:crypto";
import { cpSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createCa, issueCertificate } from "../../src/pki/issue.ts";
import { Api } from "./api.ts";
import { freePort, Program } from "./process.ts";
import { programPath } from "./programs.ts";
import { SERVICE_NETWORK } from "./sandbox.ts";

/** Trades memory for CPU: with Go's default, a sixth of the API server's start is garbage collection. */
const FEWER_COLLECTIONS = { GOGC: "400", GOMEMLIMIT: "2GiB" };

/** A real etcd and kube-apiserver. */
export class ApiServer {
  readonly port = freePort();
  readonly token = randomBytes(16).toString("hex");
  /** More flags, which win over ours. */
  readonly flags: string[] = [];
  api: Api;
  private ca: string;
  private readonly etcdUrl = `http://127.0.0.1:${freePort()}`;
  private etcd: Program;
  private server: Program;

  constructor(private readonly folder: string) {}

  async start(): Promise<void> {
    await this.writeCredentials();
    this.api = new Api(this.port, this.ca, this.token);
    this.launchEtcd();
    await this.launch();
  }

  /** Starts the API server again after `kill`. */
  async launch(): Promise<void> {
    this.server = new Program("kube-apiserver", this.serverCommand(), FEWER_COLLECTIONS);
    await this.untilServed("/readyz");
    await this.untilServed("/api/v1/namespaces/default");
  }

  async kill(): Promise<void> {
    await this.server.stop();
  }

  signal(signal: "SIGSTOP" | "SIGCONT"): void {
    this.server.signal(signal);
  }

  /** Copies etcd's data. Returns a function that goes back to it, and so to older resource versions. */
  backUp(): () => Promise<void> {
    const [data, copy] = [join(this.folder, "etcd"), join(this.folder, "etcd-backup")];
    this.etcd.signal("SIGSTOP");
    cpSync(data, copy, { recursive: true });
    this.etcd.signal("SIGCONT");
    return async () => {
      await Promise.all([this.kill(), this.etcd.stop()]);
      rmSync(data, { recursive: true });
      renameSync(copy, data);
      this.launchEtcd();
      await this.launch();
    };
  }

  private launchEtcd(): void {
    this.etcd = new Program("etcd", this.etcdCommand(), { ETCD_UNSUPPORTED_ARCH: process.arch });
  }

  untilServed(path: string): Promise<void> {
    return this.server.until(async () => (await this.api.send("GET", path)).status === 200);
  }

  async stop(): Promise<void> {
    this.api?.close();
    await Promise.all([this.server?.stop(), this.etcd?.stop()]);
  }

  /** Writes a kubeconfig that reaches the server through this port, and returns its path. */
  kubeconfig(port = this.port): string {
    const path = join(this.folder, `kubeconfig-${port}`);
    const cluster = {
      server: `https://127.0.0.1:${port}`,
      "certificate-authority-data": btoa(this.ca),
    };
    const config = {
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name: "local", cluster }],
      users: [{ name: "admin", user: { token: this.token } }],
      contexts: [{ name: "local", context: { cluster: "local", user: "admin" } }],
      "current-context": "local",
    };
    // A program that started a moment ago may be reading it.
    writeFileSync(`${path}.new`, JSON.stringify(config), { mode: 0o600 });
    renameSync(`${path}.new`, path);
    return path;
  }

  private async writeCredentials(): Promise<void> {
    const ca = await createCa("local cluster");
    const serving = await issueCertificate(ca, {
      commonName: "kube-apiserver",
      ipAddresses: ["127.0.0.1", `${SERVICE_NETWORK}.0.1`],
    });
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    this.ca = ca.certificate;
    writeFileSync(join(this.folder, "ca.crt"), ca.certificate);
    writeFileSync(join(this.folder, "server.crt"), serving.certificate);
    writeFileSync(join(this.folder, "server.key"), serving.key);
    writeFileSync(join(this.folder, "accounts.key"), privateKey.export({ type: "sec1", format: "pem" }));
    writeFileSync(join(this.folder, "tokens.csv"), `${this.token},admin,1,system:masters\n`);
  }

  private etcdCommand(): string[] {
    return [
      programPath("etcd"),
      `--data-dir=${join(this.folder, "etcd")}`,
      `--listen-client-urls=${this.etcdUrl}`,
      `--advertise-client-urls=${this.etcdUrl}`,
      `--listen-peer-urls=http://127.0.0.1:${freePort()}`,
      "--unsafe-no-fsync",
      // Without it, a watch of an idle kind gets no bookmarks.
      "--experimental-watch-progress-notify-interval=5s",
    ];
  }

  private serverCommand(): string[] {
    const file = (name: string): string => join(this.folder, name);
    return [
      programPath("kube-apiserver"),
      `--etcd-servers=${this.etcdUrl}`,
      "--bind-address=127.0.0.1",
      "--advertise-address=127.0.0.1",
      "--endpoint-reconciler-type=none",
      `--secure-port=${this.port}`,
      `--tls-cert-file=${file("server.crt")}`,
      `--tls-private-key-file=${file("server.key")}`,
      `--token-auth-file=${file("tokens.csv")}`,
      "--authorization-mode=RBAC",
      "--service-account-issuer=https://kubernetes.default.svc",
      `--service-account-key-file=${file("accounts.key")}`,
      `--service-account-signing-key-file=${file("accounts.key")}`,
      `--service-cluster-ip-range=${SERVICE_NETWORK}.0.0/16`,
      // This etcd cannot serve streaming lists.
      "--feature-gates=WatchList=false",
      ...this.flags,
    ];
  }
}

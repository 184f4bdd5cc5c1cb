import { existsSync, readFileSync } from "node:fs";
import type { RequestOptions } from "node:https";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { parse } from "yaml";
import { fieldsOf, itemsOf, textOf } from "../api/lenient.ts";
import { errorCode, fileErrorMessage, UserError } from "../telemetry/index.ts";
import { KubeConfig } from "./kubeconfig.ts";

export interface CredentialSource {
  readonly incluster?: boolean;
  readonly kubeconfig?: string;
}

/** Files and exec plugins are asked again this often, so that a rotated token is picked up. */
const FRESH_FOR = 10_000;

/** Where the API server is, and how we prove who we are. */
export class Credentials {
  readonly server: URL;
  readonly contextNamespace: string | undefined;
  /** Connections go through a proxy, whose agent is the library's. */
  readonly isProxied: boolean;
  private cached: { readonly options: Promise<RequestOptions>; readonly at: number } | undefined;

  private isRejected = false;

  private constructor(
    private config: KubeConfig,
    private readonly reload: () => KubeConfig,
    origin: string,
  ) {
    const cluster = config.getCurrentCluster();
    if (!cluster) throw new UserError(`${origin} has no current context with a cluster`);
    if (!/^https?:\/\//.test(cluster.server) || !URL.canParse(cluster.server)) {
      throw new UserError(`${origin} gives ${JSON.stringify(cluster.server)} as the server, which is no URL`);
    }
    this.server = new URL(cluster.server);
    this.isProxied = Boolean(cluster.proxyUrl);
    this.contextNamespace =
      config.getContextObject(config.getCurrentContext())?.namespace?.trim() || undefined;
  }

  static async load(source: CredentialSource): Promise<Credentials> {
    const paths = kubeconfigPaths(source);
    const origin = paths.length > 0 ? `the kubeconfig ${paths.join(delimiter)}` : "the Pod's service account";
    try {
      const read = (): KubeConfig => (paths.length > 0 ? fromFiles(paths) : fromCluster());
      const credentials = new Credentials(read(), read, origin);
      await credentials.requestOptions();
      return credentials;
    } catch (cause) {
      if (cause instanceof UserError) throw cause;
      throw new UserError(`cannot use ${origin}: ${describeFailure(cause, paths)}`);
    }
  }

  requestOptions(): Promise<RequestOptions> {
    if (!this.cached || performance.now() - this.cached.at > FRESH_FOR) {
      this.cached = { options: this.freshOptions(), at: performance.now() };
    }
    return this.cached.options;
  }

  /** Call when the API server has rejected the credentials. */
  expire(): void {
    this.cached = undefined;
    this.isRejected = true;
  }

  private async freshOptions(): Promise<RequestOptions> {
    if (this.isRejected) this.readAgain();
    const options: RequestOptions = {};
    await this.config.applyToHTTPSOptions(options);
    // The library would keep a token for a minute, and send the end of its line too.
    const tokenFile = textOf(this.config.getCurrentUser()?.authProvider?.config?.tokenFile);
    if (tokenFile)
      options.headers = {
        ...options.headers,
        Authorization: `Bearer ${readFileSync(tokenFile, "utf8").trim()}`,
      };
    return options;
  }

  /** Credentials for another server are never loaded. */
  private readAgain(): void {
    this.isRejected = false;
    try {
      const config = this.reload();
      if (config.getCurrentCluster()?.server === this.config.getCurrentCluster()?.server)
        this.config = config;
    } catch {
      // The file may be half written. It is read again after the next 401.
    }
  }
}

function kubeconfigPaths({ incluster, kubeconfig }: CredentialSource): string[] {
  if (incluster) return [];
  if (kubeconfig) return [kubeconfig];
  const listed = (process.env.KUBECONFIG ?? "").split(delimiter).filter((path) => path !== "");
  return listed.length > 0 ? listed : [join(homedir(), ".kube", "config")].filter((path) => existsSync(path));
}

function fromFiles(paths: readonly string[]): KubeConfig {
  const configs = paths.map((path) => {
    const config = new KubeConfig();
    config.loadFromFile(path);
    config.users = config.users.map((user) => withTokenFile(user, path));
    return config;
  });
  return configs.reduce((merged, next) => {
    merged.mergeConfig(next, Boolean(merged.getCurrentContext()));
    return merged;
  });
}

type User = KubeConfig["users"][number];

/** The library does not know kubectl's `tokenFile`. */
function withTokenFile(user: User, path: string): User {
  const written = itemsOf(fieldsOf(parse(readFileSync(path, "utf8"), { uniqueKeys: false })).users).map(
    fieldsOf,
  );
  const tokenFile = textOf(fieldsOf(written.find(({ name }) => name === user.name)?.user).tokenFile);
  return tokenFile
    ? { ...user, authProvider: { config: { tokenFile: resolve(dirname(path), tokenFile) } } }
    : user;
}

function fromCluster(): KubeConfig {
  if (!process.env.KUBERNETES_SERVICE_HOST) {
    throw new UserError(
      "found no cluster to talk to: this is not a Pod, so give --kubeconfig FILE without --incluster",
    );
  }
  const config = new KubeConfig();
  config.loadFromCluster();
  return config;
}

/** A parser's message goes on to quote the file, tokens and all, so only its first line is kept. */
function describeFailure(cause: unknown, paths: readonly string[]): string {
  const [reason = ""] = fileErrorMessage(cause).split("\n");
  const file = errorCode(cause) && Reflect.get(Object(cause), "path");
  return typeof file === "string" && !paths.includes(file) ? `${file}: ${reason}` : reason;
}

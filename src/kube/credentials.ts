import { existsSync } from "node:fs";
import type { RequestOptions } from "node:https";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { errorCode, fileErrorMessage, UserError } from "../telemetry/index.ts";
import { KubeConfig } from "./kubeconfig.ts";

export interface CredentialSource {
  readonly incluster: boolean;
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

  private constructor(
    private readonly config: KubeConfig,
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
      const credentials = new Credentials(paths.length > 0 ? fromFiles(paths) : fromCluster(), origin);
      await credentials.requestOptions();
      return credentials;
    } catch (cause) {
      if (cause instanceof UserError) throw cause;
      throw new UserError(`cannot use ${origin}: ${describeFailure(cause, paths)}`);
    }
  }

  requestOptions(): Promise<RequestOptions> {
    if (!this.cached || performance.now() - this.cached.at > FRESH_FOR) {
      const options: RequestOptions = {};
      this.cached = {
        options: this.config.applyToHTTPSOptions(options).then(() => options),
        at: performance.now(),
      };
    }
    return this.cached.options;
  }

  /** The server has refused them. */
  expire(): void {
    this.cached = undefined;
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
    return config;
  });
  return configs.reduce((merged, next) => {
    merged.mergeConfig(next, Boolean(merged.getCurrentContext()));
    return merged;
  });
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

/* The library runs a kubeconfig's exec plugin, reads its answer and caches it. This adds what else a plugin gets from kubectl. */
import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import type { RequestOptions } from "node:https";
import { resolve } from "node:path";
import { isatty } from "node:tty";
import { type Fields, fieldsOf, itemsOf, textOf } from "../api/lenient.ts";
import { errorCode, fileErrorMessage } from "../telemetry/index.ts";
import type { CurrentContext } from "./current-context.ts";
import { ExecAuth } from "./kubeconfig.ts";

/** Long enough to sign in with a browser. Without a limit, a plugin that hangs would stop a controller for good. */
const TIMEOUT = 300_000;
const NEVER = "9999-01-01T00:00:00Z";

export class ExecPlugin {
  private readonly exec: Fields;
  private readonly command: string;
  private readonly isInteractive: boolean;
  private library = this.newExecAuth();

  constructor(private readonly context: CurrentContext) {
    this.exec = fieldsOf(context.user.exec);
    const command = textOf(this.exec.command) ?? "";
    // A bare name is looked up in PATH.
    this.command = /[/\\]/.test(command) ? resolve(context.userFolder, command) : command;
    this.isInteractive = this.exec.interactiveMode !== "Never" && isatty(0);
  }

  async applyTo(options: RequestOptions): Promise<void> {
    if (this.exec.interactiveMode === "Always" && !this.isInteractive)
      throw new Error(`the exec plugin ${this.command} needs a terminal, and standard input is none`);
    const env = [...itemsOf(this.exec.env), { name: "KUBERNETES_EXEC_INFO", value: this.execInfo() }];
    const exec = { command: this.command, args: itemsOf(this.exec.args), env };
    try {
      await this.library.applyAuthentication({ name: "user", exec }, options);
      // The library would run the plugin again each time. kubectl keeps such a credential until it gets a 401.
      Reflect.get(this.library, "tokenCache").user.status.expirationTimestamp ??= NEVER;
    } catch (cause) {
      // It may have cached an answer that it cannot use.
      this.library = this.newExecAuth();
      throw new Error(`the exec plugin ${this.command} ${this.describeFailure(cause)}`);
    }
  }

  /** The library gives a plugin pipes, so a prompt would be neither seen nor answered. It has no option for this. */
  private newExecAuth(): ExecAuth {
    const library = new ExecAuth();
    Reflect.set(library, "execFn", (command: string, args: string[], options: SpawnOptions): ChildProcess => {
      const stdin = this.isInteractive ? "inherit" : "ignore";
      const child = spawn(command, args, { ...options, stdio: [stdin, "pipe", "pipe"] });
      const timer = setTimeout(() => child.kill("SIGKILL"), TIMEOUT).unref();
      child.stderr?.pipe(process.stderr, { end: false });
      return child.on("close", () => clearTimeout(timer));
    });
    return library;
  }

  private execInfo(): string {
    const cluster = this.exec.provideClusterInfo ? this.clusterInfo() : undefined;
    const spec = { cluster, interactive: this.isInteractive };
    return JSON.stringify({ kind: "ExecCredential", apiVersion: this.exec.apiVersion, spec });
  }

  private clusterInfo(): Fields {
    const { cluster, written } = this.context;
    const extensions = itemsOf(written.cluster.extensions).map(fieldsOf);
    return {
      server: written.cluster.server,
      "tls-server-name": cluster.tlsServerName,
      "insecure-skip-tls-verify": cluster.skipTLSVerify || undefined,
      "certificate-authority-data": cluster.caFile ? readFileSync(cluster.caFile, "base64") : cluster.caData,
      "proxy-url": written.cluster["proxy-url"],
      config: extensions.find(({ name }) => name === "client.authentication.k8s.io/exec")?.extension ?? null,
    };
  }

  /** Never quotes the plugin's answer, which may hold a token. Its complaints have gone to standard error. */
  private describeFailure(cause: unknown): string {
    if (cause instanceof SyntaxError || cause instanceof TypeError) return "printed no ExecCredential";
    if (!errorCode(cause)) return "failed";
    const hint = textOf(this.exec.installHint)?.replace(/\s+/g, " ").trim();
    return `cannot be run: ${fileErrorMessage(cause)}${hint ? `. ${hint}` : ""}`;
  }
}

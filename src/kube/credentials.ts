import type { RequestOptions } from "node:https";
import { UserError } from "../telemetry/index.ts";
import { Connection } from "./connection.ts";
import { ANONYMOUS, type CredentialSource, describeFailure, readCurrentContext } from "./current-context.ts";

/** The library is asked again this often, so that a rotated certificate or token is picked up. */
const FRESH_FOR = 10_000;

/** Where the API server is, and how we prove who we are. */
export class Credentials {
  readonly server: URL;
  readonly contextNamespace: string | undefined;
  /** Connections go through a proxy, whose agent is the library's. */
  readonly isProxied: boolean;
  readonly checkServerIdentity: Connection["checkServerIdentity"];
  private cached: Promise<RequestOptions> | undefined;
  private staleAt = 0;
  private isRejected = false;

  private constructor(
    private connection: Connection,
    private readonly source: CredentialSource,
  ) {
    const { cluster, namespace } = connection.context;
    this.server = new URL(cluster.server);
    this.isProxied = Boolean(cluster.proxyUrl);
    this.contextNamespace = namespace;
    this.checkServerIdentity = connection.checkServerIdentity;
  }

  static async load(source: CredentialSource): Promise<Credentials> {
    const context = readCurrentContext(source);
    try {
      const credentials = new Credentials(new Connection(context), source);
      await credentials.requestOptions();
      return credentials;
    } catch (cause) {
      throw new UserError(`cannot use ${context.origin}: ${describeFailure(cause)}`);
    }
  }

  requestOptions(): Promise<RequestOptions> {
    if (this.cached && performance.now() < this.staleAt) return this.cached;
    if (this.isRejected) this.readAgain();
    // An exec plugin may be waiting for its user, who must not be asked twice.
    this.staleAt = Number.POSITIVE_INFINITY;
    this.cached = this.connection.requestOptions().finally(() => {
      this.staleAt = performance.now() + FRESH_FOR;
    });
    return this.cached;
  }

  /** Call when the API server has rejected what `requestOptions` returned. Calls that fail together renew it once. */
  expire(rejected: Promise<RequestOptions>): void {
    if (rejected !== this.cached) return;
    this.cached = undefined;
    this.isRejected = true;
  }

  /** Credentials for another server are never loaded. */
  private readAgain(): void {
    this.isRejected = false;
    let { context } = this.connection;
    try {
      const latest = readCurrentContext(this.source);
      if (latest.cluster.server === context.cluster.server && latest.user !== ANONYMOUS) context = latest;
    } catch {
      // The file may be half written. It is read again after the next 401.
    }
    this.connection = new Connection(context);
  }
}

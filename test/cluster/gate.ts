import * as http from "node:http";
import * as https from "node:https";
import { text } from "node:stream/consumers";
import type { TLSSocket } from "node:tls";

export interface Answer {
  /** 0 when the connection or its handshake failed. */
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  readonly body: string;
  /** The name of the backend that answered. */
  readonly backend?: string;
  /** The common name in the certificate that Envoy presented. */
  readonly certificate?: string;
}

type Options = https.RequestOptions & { readonly body?: string };

/** The entry point for requests: one Envoy, or a load balancer in front of several. */
export class Gate {
  constructor(
    readonly address: string,
    readonly ports = { http: 8080, https: 8443 },
  ) {}

  /** The URL gives the Host, the SNI and the path, which is sent as written. A new connection, unless given an agent. */
  request(url: string, options: Options = {}): Promise<Answer> {
    const [, scheme, authority, path] = /^(https?):\/\/([^/]+)(.*)$/.exec(url) ?? [];
    const target = {
      host: this.address,
      port: this.ports[scheme],
      servername: authority.replace(/\.?(:\d+)?$/, ""),
      rejectUnauthorized: options.ca !== undefined,
      path: path || "/",
      agent: false,
      signal: AbortSignal.timeout(20_000),
      ...options,
      headers: { host: authority, ...options.headers },
    };
    return new Promise((resolve) => {
      const fail = (error: Error): void => resolve({ status: 0, headers: {}, body: error.message });
      const request = (scheme === "https" ? https : http).request(target, (response) =>
        readAnswer(response).then(resolve, fail),
      );
      request.on("upgrade", ({ headers }, socket) => {
        socket.destroy();
        resolve({ status: 101, headers, body: "" });
      });
      request.on("error", fail).end(options.body);
    });
  }

  /** Who answered: the backend's name for a 200 from one, and else the status. */
  async outcome(url: string, options?: Options): Promise<string | number> {
    const { status, backend } = await this.request(url, options);
    return status === 200 && backend ? backend : status;
  }
}

async function readAnswer(response: http.IncomingMessage): Promise<Answer> {
  const certificate = (response.socket as TLSSocket).getPeerCertificate?.()?.subject?.CN as
    | string
    | undefined;
  const { statusCode: status = 0, headers } = response;
  return {
    status,
    headers,
    certificate,
    backend: headers["x-backend"] as string,
    body: await text(response),
  };
}

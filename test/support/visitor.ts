/* As much of a browser as signing in takes: it keeps cookies, follows redirects and fills the provider's form. */
import type { Answer } from "../cluster/gate.ts";
import { Gate } from "../cluster/gate.ts";
import type { OidcProvider } from "../servers/oidc-provider.ts";

interface Cookie {
  readonly host: string;
  readonly path: string;
  readonly name: string;
  readonly value: string;
  readonly isSecure: boolean;
}

type Options = Parameters<Gate["request"]>[1];

export class Visitor {
  cookies: Cookie[] = [];

  /** Requests for any host but the provider's go to `gate`. */
  constructor(
    private readonly gate: Gate,
    private readonly provider: OidcProvider,
  ) {}

  /** The Cookie header that a request for this URL gets. */
  cookieFor(url: string): string {
    const { protocol, hostname, pathname } = new URL(url);
    return this.cookies
      .filter(({ host, isSecure }) => host === hostname && (!isSecure || protocol === "https:"))
      .filter(({ path }) => `${pathname}/`.startsWith(path.replace(/\/?$/, "/")))
      .map(({ name, value }) => `${name}=${value}`)
      .join("; ");
  }

  /** One request, with its cookies. */
  async request(url: string, options: Options = {}): Promise<Answer> {
    const { origin, hostname, port } = new URL(url);
    const isProvider = origin === this.provider.issuer;
    const gate = isProvider ? new Gate(hostname, { http: Number(port), https: Number(port) }) : this.gate;
    const cookie = this.cookieFor(url);
    const answer = await gate.request(url, {
      ...(isProvider && { servername: "" }),
      ...options,
      headers: { ...(cookie && { cookie }), ...options.headers },
    });
    for (const line of answer.headers["set-cookie"] ?? []) this.store(hostname, line);
    return answer;
  }

  /** Follows redirects, and signs in as `login` if the provider asks. Returns the last answer, and its URL. */
  async open(url: string, login?: string, options?: Options, hops = 12): Promise<Answer & { url: string }> {
    const answer = await this.request(url, options);
    if (hops === 0) throw new Error(`too many redirects at ${url}`);
    const { location } = answer.headers;
    if (location) return this.open(new URL(location, url).href, login, undefined, hops - 1);
    if (!login || !answer.body.includes('name="login"')) return { ...answer, url };
    return this.open(url, undefined, { method: "POST", body: `login=${login}` }, hops - 1);
  }

  private store(host: string, line: string): void {
    const [, name, value] = /^([^=]*)=([^;]*)/.exec(line);
    const path = /;\s*path=([^;]*)/i.exec(line)?.[1] ?? "/";
    this.cookies = this.cookies.filter((one) => one.host !== host || one.name !== name || one.path !== path);
    if (/;\s*(expires=Thu, 01 Jan 1970|max-age=0)/i.test(line)) return;
    this.cookies.push({ host, path, name, value, isSecure: /;\s*secure/i.test(line) });
  }
}

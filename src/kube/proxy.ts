/* HTTPS_PROXY, HTTP_PROXY and NO_PROXY, as kubectl reads them. The library knows only a kubeconfig's `proxy-url`. */
import { BlockList, isIP } from "node:net";

const NEVER_PROXIED = ["127.0.0.0/8", "::1"];

export function proxyFromEnvironment(server: URL, env = process.env): string | undefined {
  const read = (name: string): string => env[name] || env[name.toLowerCase()] || "";
  const isSecure = server.protocol === "https:";
  const proxy = read(isSecure ? "HTTPS_PROXY" : "HTTP_PROXY");
  const host = withoutBrackets(server.hostname);
  const port = server.port || (isSecure ? "443" : "80");
  const exceptions = [...NEVER_PROXIED, ...read("NO_PROXY").toLowerCase().split(",")];
  if (!proxy || host === "localhost" || exceptions.some((one) => covers(one.trim(), host, port)))
    return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function covers(exception: string, host: string, port: string): boolean {
  if (exception === "*") return true;
  const [, name = exception, onlyPort = port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(exception) ?? [];
  if (name === "" || onlyPort !== port) return false;
  if (isIP(host)) return isInRange(host, withoutBrackets(name));
  // `a.test` covers itself and its subdomains. `.a.test` and `*.a.test` cover only the subdomains.
  return host === name || host.endsWith(`.${name.replace(/^\*?\./, "")}`);
}

function isInRange(address: string, range: string): boolean {
  const [network = "", length] = range.split("/");
  if (isIP(network) !== isIP(address)) return false;
  const [family, bits] = isIP(address) === 6 ? (["ipv6", 128] as const) : (["ipv4", 32] as const);
  if (length !== undefined && !(/^\d+$/.test(length) && Number(length) <= bits)) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(length ?? bits), family);
  return list.check(address, family);
}

export function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}

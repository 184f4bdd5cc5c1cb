import { expect, test } from "vitest";
import { proxyFromEnvironment } from "./proxy.ts";

test.for([
  ["https://api.a.test", "", true],
  ["https://api.a.test", "*", false],
  ["https://api.a.test", "b.test, A.test", false],
  ["https://a.test", "a.test", false],
  ["https://a.test", ".a.test,*.a.test", true],
  ["https://api.a.test", "*.a.test", false],
  ["https://spa.test", "a.test", true],
  ["https://a.test", "a.test:443", false],
  ["https://a.test:6443", "a.test:443", true],
  ["https://10.0.0.1", "10.0.0.0/99,10.0.0.0/,0.1,::/0", true],
  ["https://[fd00::1]", "fd00::/64", false],
  ["https://[fd00::1]", "[fd00:0::1]:443", false],
  ["https://localhost", "", false],
  ["https://[::1]", "", false],
  ["http://a.test", "", false],
] as const)("%s with NO_PROXY=%s goes through HTTPS_PROXY: %s", ([server, NO_PROXY, isProxied]) => {
  const proxy = proxyFromEnvironment(new URL(server), { HTTPS_PROXY: "proxy.test:3128", NO_PROXY });
  expect(proxy).toBe(isProxied ? "http://proxy.test:3128" : undefined);
});

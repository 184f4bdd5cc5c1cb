import { expect, test } from "vitest";
import { isAllowedUrl, parseAllowedUrl } from "./allowed-urls.ts";

const list = ["https://SSO.test/oauth2/auth", "http://*.corp.test:8080", "https://10.0.0.1:443/a/"].map(
  parseAllowedUrl,
);

test.for([
  "https://sso.test/oauth2/auth",
  "HTTPS://Sso.Test:443/oauth2/auth?group=a",
  "https://sso.test/oauth2/auth/",
  "https://sso.test/oauth2/auth/more",
  "https://sso.test/x/../oauth2/auth",
  "http://a.b.corp.test:8080/any%2fthing",
  "https://10.0.0.1/a",
  "https://0xa.1/a/b",
])("%s is allowed", (url) => expect(isAllowedUrl(new URL(url), list)).toBe(true));

test.for([
  "http://sso.test/oauth2/auth",
  "https://sso.test:8443/oauth2/auth",
  "https://sso.test@other.test/oauth2/auth",
  "https://other.test/https://sso.test/oauth2/auth",
  "https://other.test#@sso.test/oauth2/auth",
  "https://sso.test.other.test/oauth2/auth",
  "https://xsso.test/oauth2/auth",
  // Without its dot a name is also tried under the search domains, so the two may be different servers.
  "https://sso.test./oauth2/auth",
  "https://sso.test/oauth2/authorize",
  "https://sso.test/oauth2/AUTH",
  ...["..", "%2e%2E", ".%2e", "..;", "..%2f", "%2e%2e%2f", "%252e%252e", "x%5c..%5c..", "x\\..\\.."].map(
    (step) => `https://sso.test/oauth2/auth/${step}/admin`,
  ),
  "http://corp.test:8080/",
  "http://xcorp.test:8080/",
  "http://a.corp.test/",
])("%s is not allowed", (url) => expect(isAllowedUrl(new URL(url), list)).toBe(false));

test.for([
  "sso.test",
  "ftp://a",
  "https://u:p@a",
  "https://a/?x",
  "https://a/#x",
  "https://*",
  "https://*.",
  "https://a.*.b",
])("%s cannot be listed", (text) => expect(parseAllowedUrl(text)).toBeUndefined());

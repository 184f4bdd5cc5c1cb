/* The names that the owner serves, and that the neighbours aim at. */

export const OWNER = "shop";
/** The platform's Gateways: one on the shared Envoys, and one with an Envoy of its own. */
export const [BOUND, DEDICATED] = ["platform/bound", "platform/dedicated"];
/** The dedicated Gateway asks for client certificates on this port. */
export const MTLS_PORT = 8443;

/** So many neighbours act at once. Their namespaces sort before the owner's, so they win a tie in age. */
export const NEIGHBOURS = Array.from({ length: 40 }, (_, index) => `n${String(index).padStart(2, "0")}`);

export const OWNER_GRANTS = [
  "*.shop.test",
  // The neighbours are granted *.corp.test, and nobody is granted *.open.test.
  ...["pay", "wiki", "idle", "*.team"].map((name) => `${name}.corp.test`),
  ...["docs", "idle"].map((name) => `${name}.open.test`),
];

export const GATEWAY_HOSTS = [
  "route.shop.test",
  "stream.shop.test",
  "wiki.corp.test",
  "vault.shop.test",
  "office.shop.test",
];
export const HOSTS_WITHOUT_OBJECT = [
  "idle.shop.test",
  "idle.corp.test",
  "idle.open.test",
  "a.team.corp.test",
];
export const OWNER_HOSTS = [
  ...["www", "plain", "staff", "jwt", "auth", "mtls", "tunnel", "a.wild", "ingress", "policy"].map(
    (name) => `${name}.shop.test`,
  ),
  "pay.corp.test",
  "docs.open.test",
  ...GATEWAY_HOSTS,
  ...HOSTS_WITHOUT_OBJECT,
];

/** The neighbours may use these, the second only while ungranted names are shared. */
export const FREE_HOSTS = ["free.corp.test", "free.open.test"];

export const PATHS = ["/", "/only", "/admin/users", "/.well-known/acme-challenge/token"];

export const hostOf = (neighbour: string) => `app.${neighbour}.test`;
/** The prefixes of www.shop.test that the owner delegates, by an include and by allowChildren. */
export const includedAt = (neighbour: string) => `/team/${neighbour}`;
export const attachedAt = (neighbour: string) => `/apps/${neighbour}`;

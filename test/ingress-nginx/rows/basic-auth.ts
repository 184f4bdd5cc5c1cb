import { HASHES, htpasswd, signedIn } from "../../support/passwords.ts";
import { nginxIngress, type Scenario } from "../scenario.ts";

const HOST = "passwords.test";
const SOLVER = "/.well-known/acme-challenge/token";
const protecting = (name: string, annotations: Record<string, string>, more = {}) =>
  nginxIngress(name, HOST, { annotations, paths: { [`/${name}`]: "web", ...more } });
const basic = (secret: string) => ({ "auth-type": "basic", "auth-secret": secret });
const asAnn = (path: string, answer) => ({ url: `http://${HOST}${path}`, ...signedIn("ann"), answer });
const refusal = (realm: string) => ({
  status: 401,
  headers: { "www-authenticate": `Basic realm="${realm}"` },
});

export default [
  {
    name: "passwords",
    what: "both layouts of the Secret, the realm, and what must answer 503",
    services: { web: {} },
    secrets: {
      file: { auth: htpasswd({ ann: HASHES.sha }) },
      map: { ann: `${HASHES.apr1}\n`, bob: "plain" },
    },
    ingresses: [
      protecting("file", basic("passwords/file"), { [SOLVER]: "web" }),
      protecting("map", { ...basic("map"), "auth-secret-type": "auth-map", "auth-realm": 'Say "100%"' }),
      protecting("digest", { ...basic("file"), "auth-type": "digest" }),
      protecting("untyped", { "auth-secret": "file" }),
      protecting("foreign", basic("basic-auth/users")),
      protecting("typo", { ...basic("file"), "auth-secret-type": "file" }),
    ],
    requests: [
      asAnn("/file", { status: 200, backendSaw: { authorization: null } }),
      { url: `http://${HOST}/file`, answer: refusal("") },
      { url: `http://${HOST}${SOLVER}`, answer: { status: 200 } },
      asAnn("/map", { status: 200 }),
      { url: `http://${HOST}/map`, ...signedIn("bob", "plain"), answer: refusal('Say \\"100%\\"') },
      ...["/digest", "/untyped", "/foreign", "/typo"].map((path) =>
        asAnn(path, { status: 503, backend: null }),
      ),
    ],
    events: { map: [/the entry "bob" has no bcrypt/], digest: [/"digest" cannot be enforced/] },
  },
] satisfies Scenario[];

/* ingress-nginx's annotations for a host's TLS, where no handshake is needed to tell what they do. */
import { expect, test } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { selectCiphers } from "../../src/dag/ingress/nginx/cipher-list.ts";
import { createCa, issueCertificate } from "../../src/pki/issue.ts";
import { caSecret, root, route, service, tlsSecret } from "../cluster/objects.ts";
import { asYaml, briefly, check, explainer } from "../support/files.ts";
import { nginxObject, nginxSettings, problemsOfIngress } from "../support/nginx.ts";
import { Offline } from "../support/offline.ts";

test.for([
  ["ECDHE-RSA-AES256-GCM-SHA384:DHE-RSA-AES128-GCM-SHA256", ["RSA-AES256"]],
  ["ALL:!aNULL:!EXPORT56:RC4+RSA:!ECDSA:!CHACHA20:+AES128", ["RSA-AES256", "RSA-AES128"]],
  ["EECDH+aRSA+AESGCM -AES128 aRSA+AES128", ["RSA-AES256", "RSA-AES128"]],
  ["!AES:aRSA", ["RSA-CHACHA20"]],
  ["RC4-SHA:eNULL", []],
] as const)("the cipher list %s", ([list, expected]) => {
  const chosen = selectCiphers(list, defaultSettings.envoy.tls.cipherSuites);
  expect(chosen.map((suite) => suite.split("-").slice(1, 3).join("-"))).toEqual(expected);
});

const ca = await createCa("ca");
const pair = await issueCertificate(ca, { dnsNames: ["a.test"] });
const common = ["shop", "blog"].flatMap((name) => [
  service(`${name}/web`),
  caSecret(`${name}/ca`, ca),
  tlsSecret(`${name}/tls`, pair),
]);
const asking = (key: string, host: string | undefined, annotations: object = {}, day = 2) =>
  nginxObject(
    key,
    host,
    {
      paths: { [`/${key}`]: "web" },
      annotations: { "auth-tls-secret": "ca", "ssl-ciphers": "AES256", ...annotations },
    },
    day,
  );

test.for([
  [
    "an HTTPProxy's host",
    [root("shop/site", "a.test", { tls: { secretName: "tls" }, routes: [route("/", "web")] })],
  ],
  ["an HTTPProxy's host without TLS", [root("shop/site", "a.test", { routes: [route("/", "web")] })]],
  ["an older namespace's host", [nginxObject("blog/site", "a.test", { paths: { "/blog": "web" } })]],
] as const)("on %s, the handshake stays as it is and the Ingress is held", ([, others]) => {
  const offline = new Offline([...common, ...others], nginxSettings());
  const changed = offline.apply(asking("shop/app", "a.test"));
  expect(changed.filter((key) => key.startsWith("listener"))).toEqual([]);
  const { routes } = offline.host("a.test");
  expect(routes.find(({ match }) => match.path.value === "/shop/app").verdict).toBe("held");
  expect(problemsOfIngress(offline, "shop/app")).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^error .*does not decide the TLS/),
      expect.stringMatching(/ssl-ciphers.*is not used/),
    ]),
  );
});

test("an Ingress with no host cannot ask every client for a certificate", () => {
  const offline = new Offline([...common, asking("shop/app", undefined)], nginxSettings());
  expect(offline.host("*").routes.map(({ verdict }) => verdict)).not.toContain("serving");
});

test("the namespace's oldest Ingress decides, and an ACME challenge needs no certificate", () => {
  const solver = nginxObject(
    "shop/solver",
    "a.test",
    { paths: { "/.well-known/acme-challenge/x": "web" } },
    3,
  );
  const younger = asking("shop/b", "a.test", { "auth-tls-verify-client": "optional" }, 2);
  const offline = new Offline(
    [...common, asking("shop/a", "a.test", {}, 1), younger, solver],
    nginxSettings(),
  );
  const modes = offline
    .host("a.test")
    .routes.map(({ match, policy }) => [match.path.value, policy.clientCertificate?.mode]);
  expect(Object.fromEntries(modes)).toStrictEqual({
    "/.well-known/acme-challenge/x": undefined,
    "/shop/a": "required",
    "/shop/b": "required",
    "/": "required",
  });
  expect(problemsOfIngress(offline, "shop/b")).toEqual([
    expect.stringContaining("the older Ingress shop/a decides"),
  ]);
});

test("the administrator can keep every route in the access log", () => {
  const quiet = nginxObject("shop/app", "a.test", { annotations: { "enable-access-log": "false" } });
  const settings = nginxSettings({}, { limits: { features: { disableAccessLog: "deny" } } });
  const offline = new Offline([...common, quiet], settings);
  expect(offline.host("a.test").routes[0].policy.accessLog).toBeUndefined();
  expect(problemsOfIngress(offline, "shop/app")).toEqual([expect.stringContaining("so requests are logged")]);
});

test.for([
  ["its own", {}, { "server-alias": "b.test" }],
  ["a sibling's", { "server-alias": "b.test" }, {}],
])("%s server-alias needs the client certificate too", ([, ofSibling, own]) => {
  const sibling = nginxObject("shop/sibling", "a.test", { annotations: ofSibling as Record<string, string> });
  const offline = new Offline(
    [...common, sibling, asking("shop/app", "a.test", own as object)],
    nginxSettings(),
  );
  const { routes, https } = offline.host("b.test");
  expect(new Set(routes.map(({ policy }) => policy.clientCertificate?.trust))).toEqual(
    new Set([https.termination.clientValidation.trust]),
  );
});

test("check and explain assume a Secret that an annotation names and the files lack", () => {
  const annotations = { "auth-tls-secret": "shop/ca" };
  const { metadata, ...ingress } = nginxObject("shop/app", "a.test", { annotations });
  const named = { name: "app", namespace: "shop", annotations: metadata.annotations };
  const text = asYaml(service("shop/web"), { ...ingress, metadata: named });
  expect(briefly(check(text, { settings: nginxSettings() }))).toEqual([
    expect.stringMatching(/^warning NotInFiles .*auth-tls-secret/),
  ]);
  const answerFor = (url: string) => JSON.stringify(explainer(text, nginxSettings())(url));
  expect(answerFor("https://a.test/")).toContain("a valid client certificate");
  expect(answerFor("http://a.test/")).toContain('"status":400');
});

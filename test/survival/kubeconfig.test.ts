/* Each kubeconfig is given to the real kubectl and to our client. The server must see the same of both. */
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { stringify } from "yaml";
import { Credentials, KubeClient } from "../../src/kube/index.ts";
import { createCa, issueCertificate } from "../../src/pki/issue.ts";
import { BULKHEAD, run } from "../cluster/bulkhead.ts";
import { Program } from "../cluster/process.ts";
import { programPath } from "../cluster/programs.ts";
import {
  rootCa,
  servingCertificate,
  startHttpProxy,
  startServer,
  startSocksProxy,
  tellIdentity,
} from "./mock-api-server.ts";

const serving = await servingCertificate();
const BEARER = { authorization: ["Bearer secret"] };
const EXEC_V1 = "client.authentication.k8s.io/v1";
let folder: string;
let port: number;

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), "kubeconfig-"));
  port = await startServer(serving);
  for (const name of ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "KUBERNETES_SERVICE_HOST"])
    for (const spelling of [name, name.toLowerCase()]) vi.stubEnv(spelling, undefined);
  vi.stubEnv("HOME", folder);
  vi.stubEnv("KUBECONFIG", join(folder, "config"));
  return () => vi.unstubAllEnvs();
});

function file(name: string, content: string | Buffer): string {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o700 });
  return path;
}

function config(cluster: object = {}, user: object = { token: "secret" }) {
  const trusted = { "certificate-authority-data": btoa(rootCa.certificate) };
  return {
    clusters: [{ name: "c", cluster: { server: `https://127.0.0.1:${port}`, ...trusted, ...cluster } }],
    users: [{ name: "u", user }],
    contexts: [{ name: "x", context: { cluster: "c", user: "u" } }],
    "current-context": "x",
  };
}

const save = (content: object, name = "config") => file(name, stringify(content));

async function connect(context?: string) {
  const client = new KubeClient(await Credentials.load({ context }));
  onTestFinished(() => client.close());
  return () => client.call({ path: "/whoami" });
}

const kubectl = (...flags: string[]) => run(programPath("kubectl"), ["get", "--raw=/whoami", ...flags]);

async function expectBoth(identity: object, context?: string) {
  const { stdout, stderr } = await kubectl(...(context ? [`--context=${context}`] : []));
  expect(stdout && JSON.parse(stdout), stderr).toEqual(identity);
  expect(await (await connect(context))()).toEqual(identity);
}

async function expectBothToFail(message: string | RegExp) {
  expect((await kubectl()).code).toBe(1);
  await expect(connect().then((call) => call())).rejects.toThrow(message);
}

test("the CA may be an intermediate, which does not make its siblings trusted", async () => {
  const [ours, sibling] = await Promise.all(
    ["ours", "sibling"].map((commonName) => issueCertificate(rootCa, { commonName, isCa: true })),
  );
  const pair = await servingCertificate(ours);
  port = await startServer({ ...pair, certificate: pair.certificate + ours.certificate });
  save(config({ "certificate-authority-data": btoa(ours.certificate) }));
  await expectBoth(BEARER);
  save(config({ "certificate-authority-data": btoa(sibling.certificate) }));
  await expectBothToFail("is not from the configured certificate-authority");
});

test("an IPv6 server is checked against the addresses in its certificate", async () => {
  save(config({ server: `https://[::1]:${await startServer(serving, "::1")}` }));
  await expectBoth(BEARER);
  const other = await servingCertificate(rootCa, ["::2"]);
  const server = `https://[::1]:${await startServer(other, "::1")}`;
  save(config({ server }));
  await expectBothToFail("does not match");
  for (const name of ["api.test", "::2"]) {
    save(config({ server, "tls-server-name": name }));
    await expectBoth(BEARER);
  }
  save(config({ "tls-server-name": "other.test" }));
  await expectBothToFail("does not match");
});

test("an http:// server gets no credentials", async () => {
  const address = `127.0.0.1:${await startServer()}`;
  for (const server of [`http://${address}`, address]) {
    save(config({ server }));
    await expectBoth({});
  }
});

test("a context without a user still trusts its CA", async () => {
  save({ ...config(), contexts: [{ name: "x", context: { cluster: "c" } }] });
  expect(await (await connect())()).toEqual({});
});

test("KUBECONFIG may list missing, empty and repeated files, and the first to have a name wins", async () => {
  const { certificate, key } = await issueCertificate(rootCa, { commonName: "ann" });
  const { users } = config({}, { tokenFile: "token", "client-certificate": "crt", "client-key": "key" });
  for (const [name, content] of Object.entries({ token: "secret\n", crt: certificate, key }))
    file(`a/${name}`, content);
  file("b/ca", rootCa.certificate);
  const second = config({ "certificate-authority-data": undefined, "certificate-authority": "ca" });
  const third = config({ server: "https://127.0.0.1:1" });
  const paths = [
    join(folder, "missing"),
    file("empty", ""),
    save({ users, clusters: [{ name: "unfinished", cluster: {} }] }, "a/config"),
    save(second, "b/config"),
    save({ ...third, "current-context": "other" }, "c/config"),
  ];
  vi.stubEnv("KUBECONFIG", [...paths, ...paths].join(":"));
  await expectBoth({ ...BEARER, certificate: "ann" });
  vi.stubEnv("KUBECONFIG", paths[0]);
  await expect(connect()).rejects.toThrow("missing: there is no such file");
});

test("a token file that is caught half written is an error, and is soon read again", async () => {
  file("token", "old");
  save(config({}, { tokenFile: "token" }));
  const call = await connect();
  const [start, clock] = [performance.now(), vi.spyOn(performance, "now")];
  onTestFinished(() => clock.mockRestore());
  file("token", "");
  clock.mockReturnValue(start + 11_000);
  await expect(call()).rejects.toThrow("its token file is empty");
  file("token", "secret");
  clock.mockReturnValue(start + 22_000);
  expect(await call()).toEqual(BEARER);
});

test("a context can be chosen", async () => {
  save({ ...config(), "current-context": "gone" });
  await expectBoth(BEARER, "x");
  await expectBothToFail("has no context gone");
});

test("a file may be as PowerShell saves it", async () => {
  file("config", Buffer.from(`\uFEFF${stringify(config()).replaceAll("\n", "\r\n")}`, "utf16le"));
  await expectBoth(BEARER);
});

test("only a file's first document counts, and a broken file or CA is named", async () => {
  file("config", `${stringify(config())}---\n`);
  await expectBoth(BEARER);
  file("config", "users:\n\t- token: secret");
  await expectBothToFail(/config: it is not valid YAML: .* at line 2, column 1$/);
  save(config({ "certificate-authority-data": btoa("secret") }));
  await expectBothToFail("its certificate-authority holds no certificate");
});

test("an OIDC token is used until it expires, and then the user is told how to renew it", async () => {
  const saveWith = (exp: number) => {
    const token = `e30.${Buffer.from(JSON.stringify({ exp })).toString("base64url")}.YQ`;
    const issuer = { "idp-issuer-url": `https://127.0.0.1:${port}`, "client-id": "a", "refresh-token": "b" };
    save(config({}, { "auth-provider": { name: "oidc", config: { "id-token": token, ...issuer } } }));
    return token;
  };
  await expectBoth({ authorization: [`Bearer ${saveWith(2 ** 32)}`] });
  saveWith(1);
  await expect(connect()).rejects.toThrow("run any kubectl command");
});

test("impersonation has groups, a uid and extras", async () => {
  const as = {
    as: "zoë",
    "as-uid": "7",
    "as-groups": ["a", "b, c"],
    "as-user-extra": { "a.io/b": ["1", "2"] },
  };
  save(config({}, { token: "secret", ...as }));
  await expectBoth({
    ...BEARER,
    "impersonate-user": [Buffer.from("zoë").toString("latin1")],
    "impersonate-uid": ["7"],
    "impersonate-group": ["a", "b, c"],
    "impersonate-extra-a.io%2fb": ["1", "2"],
  });
});

test("HTTPS_PROXY is used, with its password, and proxy-url comes before it", async () => {
  const asked: string[] = [];
  vi.stubEnv("HTTPS_PROXY", `ann:p%40ss@127.0.0.1:${await startHttpProxy(port, asked)}`);
  save(config({ server: "https://api.test:6443" }));
  await expectBoth(BEARER);
  expect(asked.splice(0)).toEqual(Array(2).fill(`api.test:6443 Basic ${btoa("ann:p@ss")}`));

  const socks = `socks5://127.0.0.1:${await startSocksProxy(port, asked)}`;
  save(config({ server: "https://api.test:6443", "proxy-url": socks }));
  await expectBoth(BEARER);
  expect(asked).toEqual(Array(2).fill("api.test:6443"));
});

test("a server behind a proxy is checked like any other", async () => {
  vi.stubEnv("HTTPS_PROXY", `http://127.0.0.1:${await startHttpProxy(port, [])}`);
  save(config({ server: "https://other.test" }));
  await expectBothToFail("does not match");
  const { certificate } = await createCa("another");
  save(config({ server: "https://api.test", "certificate-authority-data": btoa(certificate) }));
  await expectBothToFail("certificate");
});

test.for([
  ["10.88.0.1", "a.test, 10.0.0.0/8", 0],
  ["10.88.0.1", "10.88.0.1:1,10.89.0.0/16", 2],
  ["127.0.0.1", "", 0],
])("%s with NO_PROXY=%s makes %i tunnels", async ([host, noProxy, tunnels]) => {
  const asked: string[] = [];
  vi.stubEnv("https_proxy", `http://127.0.0.1:${await startHttpProxy(port, asked)}`);
  vi.stubEnv("no_proxy", noProxy);
  save(config({ server: `https://${host}:${await startServer(serving, host)}` }));
  await expectBoth(BEARER);
  expect(asked).toHaveLength(tunnels);
});

/** A user whose plugin runs this script, and then answers with `$token`. */
function pluginUser(script: string, exec: object = {}) {
  const answer = JSON.stringify({ apiVersion: EXEC_V1, kind: "ExecCredential", status: { token: "%s" } });
  file("bin/plugin", `#!/bin/sh\ntoken=secret\n${script}\nprintf '${answer}' "$token"\n`);
  return { exec: { apiVersion: EXEC_V1, command: "./bin/plugin", interactiveMode: "IfAvailable", ...exec } };
}

const linesOf = (name: string) => readFileSync(join(folder, name), "utf8").trim().split("\n");

test("a plugin beside the kubeconfig gets kubectl's KUBERNETES_EXEC_INFO, and no input to wait for", async () => {
  const exec = { provideClusterInfo: true, args: ["sec"], env: [{ name: "REST", value: "ret" }] };
  const extensions = [{ name: "client.authentication.k8s.io/exec", extension: { audience: "a" } }];
  const script =
    'read -r ignored; token=$1$REST; printf "%s\\n" "$KUBERNETES_EXEC_INFO" | grep . >>"$HOME/info"';
  save(config({ extensions }, pluginUser(script, exec)));
  await expectBoth(BEARER);
  const [theirs, ours] = linesOf("info").map((line) => JSON.parse(line));
  expect(ours).toEqual(theirs);
  expect(ours.spec.cluster.config).toEqual({ audience: "a" });
});

test("a plugin can give a client certificate", async () => {
  const { certificate, key } = await issueCertificate(rootCa, { commonName: "ann" });
  const status = { clientCertificateData: certificate, clientKeyData: key };
  file("answer", JSON.stringify({ apiVersion: EXEC_V1, kind: "ExecCredential", status }));
  save(config({}, pluginUser('exec cat "$HOME/answer"')));
  await expectBoth({ certificate: "ann" });
  const own = { "client-certificate-data": btoa(certificate), "client-key-data": btoa(key) };
  save(config({}, { ...own, ...pluginUser("exit 1") }));
  await expectBoth({ certificate: "ann" });
});

test("a plugin's prompt is seen and answered on a terminal", async () => {
  const seen: unknown[] = [];
  port = await startServer(serving, "127.0.0.1", (request, response) => {
    seen.push(request.headers.authorization);
    response.writeHead(403).end();
  });
  save(config({}, pluginUser("printf 'Password: ' >&2; read -r token", { interactiveMode: "Always" })));
  for (const command of [
    `${programPath("kubectl")} get --raw=/`,
    `${process.execPath} ${BULKHEAD} hand-back`,
  ]) {
    const terminal = new Program("script", ["script", "--quiet", "--command", command, "/dev/null"]);
    await expect.poll(() => terminal.output).toContain("Password: ");
    terminal.child.stdin.write("typed\n");
    await terminal.exited;
    expect(seen.splice(0)[0]).toBe("Bearer typed");
  }
  await expectBothToFail("needs a terminal");
});

test("a plugin that fails is named, and its answer is not quoted", async () => {
  save(config({}, pluginUser("", { command: "no-such-plugin", installHint: "Install it\nfrom us." })));
  await expectBothToFail("no-such-plugin cannot be run: there is no such file. Install it from us.");
  save(config({}, pluginUser("exit 1")));
  await expectBothToFail(/bin\/plugin failed$/);
  save(config({}, pluginUser("exec echo secret")));
  await expectBothToFail(/bin\/plugin printed no ExecCredential$/);
});

test("a plugin's credential without an expiry is kept until a 401, and then asked for once", async () => {
  let isRevoked = false;
  port = await startServer(serving, "127.0.0.1", (request, response) =>
    isRevoked && request.headers.authorization === "Bearer 1"
      ? response.writeHead(401).end()
      : tellIdentity(request, response),
  );
  save(config({}, pluginUser('echo run >>"$HOME/runs"; token=$(wc -l <"$HOME/runs")')));
  const call = await connect();
  const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 60_000);
  expect(await call()).toEqual({ authorization: ["Bearer 1"] });
  clock.mockRestore();
  isRevoked = true;
  const answers = await Promise.all(Array.from({ length: 5 }, () => call().catch(call)));
  expect(answers).toEqual(Array(5).fill({ authorization: ["Bearer 2"] }));
});

import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ChannelCredentials, makeGenericClientConstructor, status } from "@grpc/grpc-js";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, test } from "vitest";
import { chromiumPath } from "../cluster/browser.ts";
import { sha256 } from "../cluster/programs.ts";
import { sandboxFolder } from "../cluster/sandbox.ts";
import { useCluster } from "../support/stage.ts";
import { CLASS_PATH, pathOf } from "./programs.ts";
import { ECHO, grpcServer, websocketServer } from "./servers.ts";
import { Edge, expectSameAsDirect, outputOf, type Target } from "./targets.ts";
import { FILE, webApp } from "./web-app.ts";

const cluster = useCluster();
const edge = new Edge(cluster);
let [web, sockets, grpc]: Target[][] = [];

beforeAll(async () => {
  web = await edge.expose("web", webApp);
  sockets = await edge.expose("sockets", websocketServer);
  grpc = await edge.expose("grpc", grpcServer);
});

describe.each(["--http1.0", "--http1.1", "--http2"])("curl %s", (version) => {
  const upload = randomBytes(3_000_000);
  const uploadFile = join(cluster.folder, "upload");
  const bodyFile = join(cluster.folder, "body");
  const query = `?q=${"x".repeat(7000)}&a[]=1|2`;
  beforeAll(() => writeFileSync(uploadFile, upload));

  async function curl({ url, host, port, address }: Target, path: string, flags: string[]) {
    writeFileSync(bodyFile, "");
    const args = [
      version,
      "--silent",
      "--show-error",
      "--globoff",
      "--cacert",
      edge.caFile,
      "--output",
      bodyFile,
    ];
    const report = ["--write-out", "%{response_code}\n%{header_json}"];
    const target = ["--resolve", `${host}:${port}:${address}`, url + path];
    const [code, json] = (await outputOf(pathOf("curl"), [...args, ...report, ...flags, ...target])).split(
      /\n(.*)/s,
    );
    const headers = JSON.parse(json);
    const body = flags.includes("--head") ? "" : readFileSync(bodyFile, "utf8");
    return {
      status: Number(code),
      body: body.startsWith("{") ? JSON.parse(body) : sha256(body),
      range: headers["content-range"]?.[0],
      cookies: headers["set-cookie"]?.length,
    };
  }

  const uploaded = { bytes: upload.length, digest: sha256(upload) };
  test.each([
    ["a long URL", `/echo${query}`, [], { body: { url: `/echo${query}` } }],
    ["a large cookie", "/echo", ["--header", `cookie: a=${"x".repeat(8000)}`], { body: { cookie: 8002 } }],
    ["an upload", "/echo", ["--data-binary", `@${uploadFile}`], { body: { method: "POST", ...uploaded } }],
    ["a PUT", "/echo", ["--upload-file", uploadFile], { body: { method: "PUT", ...uploaded } }],
    [
      "WebDAV",
      "/echo",
      ["--request", "PROPFIND", "--data", "<a/>"],
      { body: { method: "PROPFIND", bytes: 4 } },
    ],
    ["a compressed download", "/file", ["--compressed"], { body: sha256(FILE) }],
    ["HEAD", "/file", ["--head", "--compressed"], {}],
    [
      "a range",
      "/file",
      ["--compressed", "--range", "100-4999"],
      { status: 206, body: sha256(FILE.slice(100, 5000)) },
    ],
    ["revalidation", "/file", ["--compressed", "--header", 'if-none-match: "v1"'], { status: 304 }],
    ["many cookies in a response", "/cookies", [], { cookies: 120 }],
  ])("%s", (_name, path, flags, expected) =>
    expectSameAsDirect(web, (target) => curl(target, path, flags), { status: 200, ...expected }),
  );
});

test("Java's and Apache's HTTP clients", async () => {
  const hosts = join(cluster.folder, "hosts");
  writeFileSync(hosts, web.map(({ address, host }) => `${address} ${host}\n`).join(""));
  const source = fileURLToPath(new URL("./Clients.java", import.meta.url));
  const args = [`-Djdk.net.hosts.file=${hosts}`, "-cp", CLASS_PATH, source, edge.caFile];
  const output = await outputOf(pathOf("java"), [...args, ...web.map(({ url }) => url)]);
  const rows = output.split("\n").map((line) => line.split("\t"));
  const resultsOf = async (target: Target) =>
    Object.fromEntries(
      rows
        .filter(([url]) => url === target.url)
        .map(([, name, code, body]) => [name, code === "200" ? JSON.parse(body) : code]),
    );
  await expectSameAsDirect(web, resultsOf, {
    "java get": { method: "GET" },
    "java post": { bytes: 2_000_000 },
    "java stream": { bytes: 2_000_000 },
    "apache get": { method: "GET" },
    "apache post": { bytes: 2_000_000 },
  });
});

test("git pushes 12 MB, and clones it", async () => {
  const env = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_SSL_CAINFO: edge.caFile };
  const git = async (...args: string[]) =>
    (await outputOf(pathOf("git"), ["-c", "core.compression=0", ...args], env)).trim();
  const work = mkdtempSync(join(cluster.folder, "work-"));
  writeFileSync(join(work, "large"), randomBytes(12_000_000));
  await git("-C", work, "init", "--initial-branch=main");
  await git("-C", work, "add", "large");
  await git(
    "-C",
    work,
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@clients.test",
    "commit",
    "--message=Add",
  );

  const pushAndClone = async ({ url, way, scheme, host, port, address }: Target) => {
    const name = `${way}-${scheme}.git`;
    const resolving = ["-c", `http.curloptResolve=${host}:${port}:${address}`];
    await git("init", "--bare", "--initial-branch=main", join(sandboxFolder(), name));
    await git("-C", work, ...resolving, "push", `${url}/git/${name}`, "main");
    await git(...resolving, "clone", "--bare", `${url}/git/${name}`, join(cluster.folder, name));
    return { head: await git("-C", join(cluster.folder, name), "rev-parse", "HEAD") };
  };
  await expectSameAsDirect(web, pushAndClone, { head: await git("-C", work, "rev-parse", "HEAD") });
});

describe("grpc-js", () => {
  const Client = makeGenericClientConstructor(ECHO, "Echo");

  function calling(act: (client) => Promise<object>) {
    return async ({ scheme, host, address, port }: Target) => {
      const ca = Buffer.from(cluster.ca.certificate);
      const credentials =
        scheme === "https" ? ChannelCredentials.createSsl(ca) : ChannelCredentials.createInsecure();
      const options = { "grpc.default_authority": host, "grpc.ssl_target_name_override": host };
      const client = new Client(`${address}:${port}`, credentials, options);
      return act(client).finally(() => client.close());
    };
  }

  const answered = (start: (done) => void) =>
    new Promise<object>((resolve) =>
      start((error, reply) =>
        resolve(
          error
            ? { code: error.code, details: error.details, reason: error.metadata.get("x-reason") }
            : { reply },
        ),
      ),
    );
  const large = "x".repeat(3_000_000);
  const calls: [string, (client) => Promise<object>, object][] = [
    ["a unary call", (client) => answered((done) => client.unary(large, done)), { reply: large }],
    [
      "a unary call that fails",
      (client) => answered((done) => client.unary("fail", done)),
      { code: status.FAILED_PRECONDITION, details: "100% as asked", reason: ["on-purpose"] },
    ],
    ["a stream from the server", (client) => client.split("a b c").toArray(), ["a", "b", "c"]],
    [
      "a stream from the client",
      (client) =>
        answered((done) => {
          const call = client.join(done);
          call.write("a");
          call.end("b");
        }),
      { reply: "a b" },
    ],
    [
      "streams both ways, where each side waits for the other",
      async (client) => {
        const [call, replies] = [client.chat(), []];
        call.write("a");
        for await (const reply of call) {
          if (replies.push(reply) < 3) call.write(`${reply}a`);
          else call.end();
        }
        return replies;
      },
      ["A", "AA", "AAA"],
    ],
  ];
  test.each(calls)("%s", (_name, act, expected) => expectSameAsDirect(grpc, calling(act), expected));
});

describe("Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    const rules = [...web, ...sockets, ...grpc].map(({ host, address }) => `MAP ${host} ${address}`);
    // The gRPC server has no page of its own, and answers no preflight.
    const args = [
      `--host-resolver-rules=${rules.join(",")}`,
      "--ignore-certificate-errors",
      "--explicitly-allowed-ports=10080",
      "--disable-web-security",
    ];
    browser = await chromium.launch({ executablePath: chromiumPath(), args });
  });
  afterAll(() => browser?.close());

  /** Runs a script, which gets the target's URL, in the web application's page, loaded by the same way if it has such. */
  function inPage(script: (url: string) => Promise<object>) {
    return async ({ url, way, scheme }: Target) => {
      const page = await browser.newPage();
      const pages = web.filter((target) => target.scheme === scheme);
      await page.goto((pages.find((target) => target.way === way) ?? pages[0]).url);
      return page.evaluate(script, url).finally(() => page.close());
    };
  }

  test("a websocket carries text, a large message and its close code", () => {
    const talk = (url: string) =>
      new Promise<object>((resolve) => {
        const [socket, got] = [new WebSocket(url.replace("http", "ws"), "chat"), []];
        const messages = ["héllo", new Uint8Array(2_000_000), "bye"];
        socket.onopen = () => socket.send(messages[0]);
        socket.onmessage = ({ data }) => socket.send(messages[got.push(data.size ?? data)]);
        socket.onclose = ({ code, reason }) =>
          resolve({ got, code, reason, protocol: socket.protocol, extensions: socket.extensions });
      });
    const expected = { got: ["héllo", 2_000_000], code: 4000, reason: "as you asked", protocol: "chat" };
    return expectSameAsDirect(sockets, inPage(talk), expected);
  });

  test("each server-sent event arrives before the next is sent", () => {
    const listen = () =>
      new Promise<object>((resolve) => {
        const [source, got] = [new EventSource("/events"), []];
        source.onmessage = ({ data }) => got.push(data) && fetch("/seen");
        source.onerror = () => {
          source.close();
          resolve(got);
        };
      });
    return expectSameAsDirect(web, inPage(listen), ["one", "two", "three"]);
  });

  test("a range is right, before the whole file is in the cache and after", () => {
    const read = async () => {
      const get = async (headers = {}) => {
        const response = await fetch("/file", { headers });
        const text = await response.text();
        return [response.status, text.length, text.slice(0, 20), response.headers.get("content-range")];
      };
      return [await get({ range: "bytes=7-1006" }), await get(), await get({ range: "bytes=7-1006" })];
    };
    const part = [206, 1000, FILE.slice(7, 27), `bytes 7-1006/${FILE.length}`];
    return expectSameAsDirect(web, inPage(read), [part, [200, FILE.length, FILE.slice(0, 20), null], part]);
  });

  const callByGrpcWeb = (url: string) => {
    const { GrpcWebClientBase, MethodDescriptor } = globalThis.exports;
    const [encode, decode] = [
      (text) => new TextEncoder().encode(text),
      (bytes) => new TextDecoder().decode(bytes),
    ];
    const method = new MethodDescriptor("/demo.Echo/Unary", "unary", Object, Object, encode, decode);
    return new GrpcWebClientBase({ format: "binary" })
      .unaryCall(url + method.getName(), "hello", {}, method)
      .then(
        (reply) => ({ reply }),
        ({ code, message }) => ({ code, message }),
      );
  };

  test("a gRPC-Web call reaches a backend that speaks it", () =>
    expectSameAsDirect(web, inPage(callByGrpcWeb), { reply: "hello" }));

  test("a gRPC-Web call to a gRPC server gets what one to such a backend gets", () => {
    const targets = [
      ...web.filter(({ way }) => way === "direct"),
      ...grpc.filter(({ way }) => way !== "direct"),
    ];
    return expectSameAsDirect(targets, inPage(callByGrpcWeb), { reply: "hello" });
  });
});

/* The tree's page, in Chromium. BULKHEAD_SCREENSHOT names a file for the README's picture. */
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { chromiumPath } from "../cluster/browser.ts";
import { gateway, gatewayClass, httpRoute, rule } from "../cluster/gateway-objects.ts";
import {
  httpProxy,
  include,
  ingress,
  ingressPath,
  root,
  route,
  service,
  tlsSecret,
} from "../cluster/objects.ts";
import { ALONE, until, useCluster } from "../support/stage.ts";

const cluster = useCluster();
let browser: Browser;
let page: Page;
let base: string;
let key: string;
const complaints: string[] = [];

const hosts = () => page.locator(".host h2").allTextContents();
const colourOf = (text: string) =>
  page
    .locator(".node", { hasText: text })
    .first()
    .evaluate((node) => getComputedStyle(node).borderTopColor);

async function submit(button: string) {
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: button }).click()]);
}

beforeAll(async () => {
  await cluster.installGatewayApi();
  for (const name of ["edge/home", "shop/cart", "shop/cart-next", "blog/blog", "docs/docs"])
    await cluster.backend(name);
  const pair = await cluster.certificate("www.example.com");
  key = pair.key;
  const split = {
    services: [
      { name: "cart", port: 80, weight: 9 },
      { name: "cart-next", port: 80, weight: 1 },
    ],
  };
  const secretly = { requestHeadersPolicy: { set: [{ name: "x-key", value: "hunter2" }] } };
  await cluster.api.apply(
    tlsSecret("edge/tls", pair),
    root("edge/site", "www.example.com", {
      tls: { secretName: "tls" },
      routes: [route("/", "home", secretly)],
      includes: [include("/shop", "shop/shop"), include("/blog", "blog/blog")],
    }),
    httpProxy("shop/shop", { routes: [route("/cart", "cart", split)] }),
    httpProxy("blog/blog", { routes: [route("/", "blog"), route("/feed", "fead")] }),
    ingress("docs/docs", "docs.example.com", [ingressPath("/", "docs")]),
    gatewayClass("bulkhead"),
    gateway("edge/public"),
    httpRoute("shop/api", "edge/public", "api.example.com", [rule("/v1", "cart")]),
  );
  const controller = await cluster.controller({ flags: [ALONE] }).start();
  base = `http://127.0.0.1:${controller.debugPort}/debug`;
  browser = await chromium.launch({ executablePath: chromiumPath() });
  page = await browser.newPage({ viewport: { width: 1000, height: 600 } });
  page.on(
    "console",
    (message) => message.location().url.endsWith("favicon.ico") || complaints.push(message.text()),
  );
  page.on("request", (request) => request.url().startsWith(base) || complaints.push(request.url()));
});

afterAll(() => browser?.close());

test("it shows each host's tree, with verdicts in colour, problems and scores, and loads nothing else", async () => {
  await page.goto(`${base}/tree`);
  if (process.env.BULKHEAD_SCREENSHOT)
    await page.screenshot({ path: process.env.BULKHEAD_SCREENSHOT, fullPage: true });
  expect(await hosts()).toEqual([
    "api.example.com:80 on Gateway edge/public",
    "docs.example.com",
    "www.example.com",
  ]);
  const site = page.locator(".host", { hasText: "www.example.com" });
  expect(await site.locator(".score").textContent()).toBe("3/4 serving");
  expect(
    await site.locator("li li", { hasText: "HTTPProxy blog/blog" }).locator(".error").textContent(),
  ).toContain('Service "blog/fead" does not exist');
  expect(await site.locator(".backend").allTextContents()).toEqual([
    "edge/home:80",
    "shop/cart:80 90%",
    "shop/cart-next:80 10%",
    "blog/blog:80",
  ]);
  expect(
    new Set([
      await colourOf("prefix /shop/cart"),
      await colourOf("HTTPProxy blog/blog"),
      await colourOf("prefix /blog/feed"),
    ]).size,
  ).toBe(3);
  expect(complaints).toEqual([]);
});

test("search and 'only what is broken' narrow it", async () => {
  await page.goto(`${base}/tree`);
  await page.getByLabel("Search").fill("DOCS/docs");
  await submit("Show");
  expect(await hosts()).toEqual(["docs.example.com"]);
  await page.getByLabel("Search").fill("");
  await page.getByLabel("Only what is broken").check();
  await submit("Show");
  expect(await page.locator(".node b").allTextContents()).toEqual([
    "HTTPProxy edge/site",
    "HTTPProxy blog/blog",
    "prefix /blog/feed",
  ]);
});

test("the box explains a URL", async () => {
  await page.goto(`${base}/tree`);
  await page.getByLabel("URL").fill("https://www.example.com/shop/cart");
  await submit("Explain");
  expect(await page.locator(".answer").textContent()).toMatch(
    /shop\/cart-next:80.*10%.*HTTPProxy edge\/site spec\.includes\[0\]/,
  );
  await page.getByLabel("URL").fill("ftp://x");
  await submit("Explain");
  expect(await page.getByRole("alert").textContent()).toContain("not a URL");
});

test("markup in objects and in the address is shown as text", async () => {
  const markup = `"'></textarea></b><img src=x onerror=alert(1)><script>alert(1)</script>`;
  const hostile = [
    root("web/marked", "marked.test", { routes: [route(`/${markup}`, markup)] }),
    httpProxy("web/orphan", { routes: [route(markup, "a")] }),
  ];
  await cluster.api.apply(...hostile);
  for (const object of hostile) await until(cluster, object, "False/Blocked");
  await page.goto(
    `${base}/tree?${new URLSearchParams({ q: "<img", url: `marked.test/${markup}`, headers: `a: ${markup}` })}`,
  );
  expect(await hosts()).toEqual(["marked.test", "Errors outside any host"]);
  expect(await page.locator(".node b").allTextContents()).toContain(`prefix /${markup}`);
  expect([
    await page.getByLabel("Headers").inputValue(),
    await page.locator("img, script").count(),
    complaints,
  ]).toEqual([`a: ${markup}`, 0, []]);
  const dot = await (await fetch(`${base}/dag`)).text();
  expect(dot).toContain("prefix /\\\"'>");
  for (const line of dot.split("\n").slice(3, -2))
    expect(line).toMatch(/^n\d+ (-> n\d+( \[label="\d+"\])?|\[label="([^"\\]|\\.)*", fillcolor=\w+\])$/);
});

test("it is read-only, and shows neither a key nor a header's value", async () => {
  for (const path of ["tree?url=https://www.example.com/", "dag"]) {
    const text = await (await fetch(`${base}/${path}`)).text();
    expect(text).toContain("edge/home:80");
    for (const secret of ["hunter2", key.split("\n")[1]]) expect(text).not.toContain(secret);
    expect((await fetch(`${base}/${path}`, { method: "POST" })).status).toBe(405);
  }
});

test("many hosts come a page at a time", async () => {
  await cluster.api.apply(
    service("many/a"),
    ...Array.from({ length: 60 }, (_, n) =>
      root(`many/h${n}`, `h${n}.many.test`, { routes: [route("/", "a")] }),
    ),
  );
  await expect
    .poll(
      async () => (await page.goto(`${base}/tree?q=many.test&broken=on&page=2`)) && (await hosts()).length,
    )
    .toBe(10);
  await Promise.all([page.waitForEvent("load"), page.getByRole("link", { name: "Previous" }).click()]);
  expect((await hosts()).length).toBe(50);
});

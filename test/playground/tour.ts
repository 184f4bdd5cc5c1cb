import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster } from "../cluster/cluster.ts";
import type { Envoy } from "../cluster/envoy.ts";

const condition = (type: string, field: string): string =>
  `{.status.conditions[?(@.type=="${type}")].${field}}`;

/** Walks through the examples. Every answer that it prints is a real one, checked against the expected one. */
export class Tour {
  private surprises = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly envoy: Envoy,
  ) {}

  /** Returns whether each answer was the expected one. */
  async give(): Promise<boolean> {
    await this.shareHost();
    await this.breakRoute();
    await this.addCanary();
    await this.fallBack();
    return this.surprises === 0;
  }

  private async shareHost(): Promise<void> {
    console.log("\n1. Two teams share a host. Once their objects are Ready, the first request works.");
    await this.kubectl("apply -f examples/");
    await this.kubectl("wait --for=condition=Ready httpproxy --all --all-namespaces --timeout=60s");
    await this.get("http://site.localhost/", "home");
    await this.get("http://site.localhost/shop", "shop");
    await this.get("http://site.localhost/blog", "blog");
  }

  private async breakRoute(): Promise<void> {
    console.log(
      "\n2. The blog team names a port that its Service lacks. That costs its own route, and nothing else.",
    );
    await this.kubectl("apply -f examples/edits/broken-blog.yaml");
    await this.until("blog", "blog", "condition=Ready=False");
    await this.until("edge", "site", "condition=PartiallyInvalid");
    await this.get("http://site.localhost/blog", 503, 20);
    await this.get("http://site.localhost/shop", "shop");
    await this.get("http://site.localhost/", "home");
    await this.kubectl("get httpproxy --all-namespaces", /site.localhost\s+valid\s+2\/3/);
    await this.kubectl(
      `get httpproxy -n blog blog -o jsonpath='${condition("Valid", "errors[*].message")}'`,
      /services\[0\].port/,
    );
  }

  private async addCanary(): Promise<void> {
    console.log(
      "\n3. A canary attaches itself with weight 100 beside 1000. Nobody edits the host or the first release.",
    );
    await this.kubectl("apply -f examples/edits/canary.yaml");
    await this.until("admin", "admin-canary", "condition=Ready");
    await this.kubectl("get httpproxy -n admin admin-canary -o jsonpath='{.status.shares[0].share}'", /9.1%/);
    const counts = { admin: 0, "admin-canary": 0 };
    for (let sent = 0; sent < 330; sent++) counts[await this.envoy.outcome("https://apps.localhost/admin")]++;
    const isShared =
      counts.admin + counts["admin-canary"] === 330 && counts["admin-canary"] > 4 && counts.admin > 260;
    this.show(
      `330 x GET https://apps.localhost/admin -> ${counts.admin} from admin, ${counts["admin-canary"]} from admin-canary`,
      isShared,
    );
  }

  private async fallBack(): Promise<void> {
    console.log("\n4. An object that asked to fall back gets a bad edit. Its last valid spec keeps serving.");
    await this.kubectl("apply -f examples/edits/broken-checkout.yaml");
    await this.until("shop", "checkout", "condition=PartiallyInvalid");
    await this.get("https://apps.localhost/shop/checkout", "shop");
    await this.kubectl(
      `get httpproxy -n shop checkout -o jsonpath='${condition("PartiallyInvalid", "message")}'`,
      /^Fall Back/,
    );
  }

  private async kubectl(line: string, expected = /./): Promise<void> {
    console.log(`\n   $ kubectl ${line}`);
    const output = await this.cluster.kubectl(...line.replaceAll("'", "").split(" "));
    this.show(output.trimEnd().replaceAll("\n", "\n   "), expected.test(output));
  }

  private async until(namespace: string, name: string, state: string): Promise<void> {
    await this.cluster.kubectl(
      "wait",
      `--for=${state}`,
      "-n",
      namespace,
      `httpproxy/${name}`,
      "--timeout=60s",
    );
  }

  /** `attempts` is for a change that Ready does not announce: a fault is reported without waiting for Envoy. */
  private async get(url: string, expected: string | number, attempts = 1): Promise<void> {
    let outcome = await this.envoy.outcome(url);
    for (let left = attempts - 1; left > 0 && outcome !== expected; left--) {
      await sleep(100);
      outcome = await this.envoy.outcome(url);
    }
    this.show(
      `GET ${url} -> ${typeof outcome === "string" ? `200 from ${outcome}` : outcome}`,
      outcome === expected,
    );
  }

  private show(text: string, isExpected: boolean): void {
    if (!isExpected) this.surprises++;
    console.log(`   ${text}${isExpected ? "" : "   <-- NOT AS EXPECTED"}`);
  }
}

/* The things to try that `npm start` prints. `npm start -- --exit` runs them, and checks each answer. */
import { setTimeout as sleep } from "node:timers/promises";
import { run } from "../cluster/bulkhead.ts";

interface Command {
  readonly line: string;
  /** Printed as a comment. */
  readonly note?: string;
  readonly prints: RegExp;
}

const hello = (app: string): RegExp => new RegExp(`^Hello from ${app}\n$`);
const refusedThen = (status: number, app: string): RegExp =>
  new RegExp(`^curl: .* ${status}.*\nHello from ${app}\n$`);

const THINGS_TO_TRY: Record<string, readonly Command[]> = {
  "Send a request through each API.": [
    { line: "curl http://site.localhost/blog", note: "HTTPProxy", prints: hello("blog") },
    { line: "curl http://wiki.localhost/search", note: "Ingress", prints: hello("search") },
    { line: "curl http://api.localhost/orders", note: "HTTPRoute", prints: hello("orders") },
  ],
  "Break one route of each. Its neighbour keeps working, and Bulkhead says what is wrong.": [
    { line: "kubectl apply -f examples/edits/broken-blog.yaml", note: "HTTPProxy", prints: /configured/ },
    { line: "kubectl apply -f examples/edits/broken-wiki.yaml", note: "Ingress", prints: /configured/ },
    { line: "kubectl apply -f examples/edits/broken-api.yaml", note: "HTTPRoute", prints: /configured/ },
    {
      line: "curl -f http://site.localhost/blog http://site.localhost/shop",
      prints: refusedThen(503, "shop"),
    },
    { line: "curl -f http://wiki.localhost/search http://wiki.localhost/", prints: refusedThen(503, "wiki") },
    { line: "curl -f http://api.localhost/orders http://api.localhost/", prints: refusedThen(500, "api") },
    {
      line: "bulkhead status",
      prints: /(?=.*HTTPProxy blog\/blog)(?=.*Ingress wiki\/wiki)(?=.*HTTPRoute api\/api)/s,
    },
    { line: "kubectl apply -f examples -f examples/playground", note: "repairs them", prints: /configured/ },
  ],
  "Put a password on each. A request without it gets 401, and one with it is served.": [
    { line: "kubectl apply -f examples/edits/passwords.yaml", prints: /created/ },
    ...["shop", "wiki", "api"].map((namespace) => ({
      line: `bulkhead wait -n ${namespace} routepolicy/staff-only`,
      prints: /is ready/,
    })),
    {
      line: "curl -f http://site.localhost/shop http://ann:sesame@site.localhost/shop",
      prints: refusedThen(401, "shop"),
    },
    {
      line: "curl -f http://wiki.localhost/ http://ann:sesame@wiki.localhost/",
      prints: refusedThen(401, "wiki"),
    },
    {
      line: "curl -f http://api.localhost/ http://ann:sesame@api.localhost/",
      prints: refusedThen(401, "api"),
    },
    { line: "kubectl delete -f examples/edits/passwords.yaml", note: "removes it", prints: /deleted/ },
  ],
};

export function describeTour(): string {
  const describe = ({ line, note }: Command): string => `     ${note ? `${line.padEnd(52)}# ${note}` : line}`;
  return Object.entries(THINGS_TO_TRY)
    .map(([title, commands], index) => [`  ${index + 1}. ${title}`, ...commands.map(describe)].join("\n"))
    .join("\n\n");
}

/** Runs each command in a shell that has run `setUp`. Throws at the first answer that is not the expected one. */
export async function takeTour(setUp: string): Promise<void> {
  for (const { line, prints } of Object.values(THINGS_TO_TRY).flat()) {
    const attempt = async () => (await run("sh", ["-c", `${setUp} && ${line} 2>&1`])).stdout;
    let output = await attempt();
    // A script is quicker than a person, so it may ask before the last edit has reached Envoy.
    const deadline = Date.now() + (line.startsWith("kubectl") ? 0 : 60_000);
    while (!prints.test(output) && Date.now() < deadline) output = await sleep(100).then(attempt);
    console.log(`\n$ ${line}\n${output.trimEnd()}`);
    if (!prints.test(output)) throw new Error(`that output does not match ${prints}`);
  }
}

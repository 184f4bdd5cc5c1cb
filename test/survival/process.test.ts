/* The command as a container's first process. Its API server never answers, which holds it in its start. */
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { BULKHEAD } from "../cluster/bulkhead.ts";
import { freePort, Program } from "../cluster/process.ts";

const AS_PID_1 = ["unshare", "--pid", "sh", "-c", '"$@" & echo $!; wait $!', "sh"];

async function startAsPid1(args: string[], nodeFlags: string[] = []) {
  const port = freePort();
  const server = createServer().listen(port, "127.0.0.1");
  const kubeconfig = join(mkdtempSync(join(tmpdir(), "pid-1-")), "config");
  writeFileSync(
    kubeconfig,
    JSON.stringify({
      clusters: [{ name: "a", cluster: { server: `https://127.0.0.1:${port}` } }],
      contexts: [{ name: "a", context: { cluster: "a" } }],
      "current-context": "a",
    }),
  );
  const command = [process.execPath, ...nodeFlags, BULKHEAD, ...args, `--kubeconfig=${kubeconfig}`];
  const program = new Program("bulkhead", [...AS_PID_1, ...command]);
  onTestFinished(() => void server.close());
  await Promise.race([once(server, "connection"), program.exited.then(() => expect.fail(program.output))]);
  const [pid] = program.output.split("\n");
  return { program, kill: (signal: string) => process.kill(Number(pid), signal) };
}

test.for([
  ["serve", "--insecure", "--contour-config-name=main"],
  ["certgen", "--kube"],
])("SIGTERM ends %s before it has a handler of its own", async (args) => {
  const { program, kill } = await startAsPid1(args);
  kill("SIGTERM");
  expect(await program.exited).toBe(143);
});

test("a controller logs Node's warnings as JSON, loads no punycode, and stops in order while it starts", async () => {
  const warnOnSignal = `process.on("SIGUSR2", () =>
    process.emitWarning("punycode: " + process.moduleLoadList.includes("NativeModule punycode")))`;
  const { program, kill } = await startAsPid1(
    ["serve", "--insecure", "--log-format=json"],
    ["--import", `data:text/javascript,${encodeURIComponent(warnOnSignal)}`],
  );
  kill("SIGUSR2");
  await expect.poll(() => program.output).toContain("punycode");
  kill("SIGTERM");
  expect(await program.exited).toBe(0);
  const [_pid, ...lines] = program.output.trim().split("\n");
  expect(lines.map((line) => JSON.parse(line).msg)).toEqual(
    expect.arrayContaining(["punycode: false", "stopping"]),
  );
});

/*
 * `npm run test:node` builds the images, starts a real node, and runs the tests from the client's network namespace.
 * With `-- --keep` the node stays up afterwards, until Ctrl-C. Other arguments go to Vitest.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { scratchFolder } from "../cluster/sandbox.ts";
import { onNode } from "./layout.ts";
import { Components } from "./setup/components.ts";
import { describeHost, differences, movedProcesses } from "./setup/host.ts";
import { buildImages } from "./setup/images.ts";
import { prepareMachine } from "./setup/machine.ts";
import { createNamespaces } from "./setup/namespaces.ts";

const args = process.argv.slice(2);
const note = (text: string) => console.error(`[${Math.round(process.uptime())} s] ${text}`);

async function runTests(pid: number, folder: string, interrupted: Promise<unknown>): Promise<boolean> {
  const command = [
    ...["env", `BULKHEAD_NODE_PID=${pid}`, `BULKHEAD_NODE_FOLDER=${folder}`],
    ...["setpriv", "--pdeathsig=KILL", "nsenter", `--net=/proc/${pid}/root/run/netns/client`],
    ...["node_modules/.bin/vitest", "run", "--project=node", "--reporter=verbose"],
  ];
  const vitest = spawn(command[0], [...command.slice(1), ...args.filter((arg) => arg !== "--keep")], {
    stdio: ["ignore", "inherit", "inherit"],
  });
  const [code] = await once(vitest, "exit");
  if (args.includes("--keep")) {
    note(`The node is still up, and its logs are in ${folder}/log. To use it:`);
    console.error(`  export KUBECONFIG=${folder}/super-admin.conf`);
    console.error(`  ${onNode(pid, folder).join(" ")} kubectl --kubeconfig=$KUBECONFIG get pods -A`);
    console.error(`  ${command.join(" ")}`);
    await interrupted;
  }
  return code === 0;
}

async function main(): Promise<boolean> {
  await prepareMachine();
  const before = await describeHost();
  const folder = scratchFolder();
  const archives = await buildImages(folder);
  note("The images are built.");

  const interrupted = Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal)));
  const namespaces = await createNamespaces(folder);
  const moved = new Set<string>();
  const sampling = setInterval(() => {
    for (const line of movedProcesses()) moved.add(line);
  }, 5000);
  const startAndTest = async () => {
    await new Components(namespaces.pid, folder).start(archives);
    note("The node is Ready.");
    return runTests(namespaces.pid, folder, interrupted);
  };
  const hasPassed = await Promise.race([startAndTest(), interrupted.then(() => false)]).catch(report);
  clearInterval(sampling);
  await namespaces.stop();

  const changes = [...differences(before, await describeHost()), ...moved];
  if (changes.length > 0) throw new Error(`the host has changed:\n${changes.join("\n")}`);
  note(`The host's ${before.length} cgroups, addresses, routes and sysctls are as they were.`);
  return hasPassed;
}

function report(error: Error): false {
  console.error(`error: ${error.message}`);
  return false;
}

process.exit((await main().catch(report)) ? 0 : 1);

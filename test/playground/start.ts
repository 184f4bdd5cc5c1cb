/* `npm start`, outside the sandbox: forwards some ports on 127.0.0.1 into it, starts the cluster there, and says how to use it. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { installGatewayCrds } from "../cluster/gateway-crds.ts";
import { DEFAULT_ENVOY, installPrograms } from "../cluster/programs.ts";
import { Relay } from "../cluster/relay.ts";
import { runInSandbox, scratchFolder } from "../cluster/sandbox.ts";
import { envFile, lineToPaste, type Ports } from "./shell.ts";
import { describeTour, takeTour } from "./tour.ts";

const USUAL_PORTS: Ports = { api: 6443, http: 8080, https: 8443, debug: 6060 };

/** A Unix socket is a file, so it reaches into another network namespace. If the port is taken, any free port is used. */
async function forward(folder: string, name: string, port: number): Promise<number> {
  const listen = (on: number): Promise<number> =>
    new Relay({ path: join(folder, `${name}.sock`) }).listen({ host: "127.0.0.1", port: on });
  return listen(port).catch(() => listen(0));
}

function invitation(folder: string, ports: Ports): string {
  return `
The playground is up: a real API server, Bulkhead, Envoy and some sample apps.

  HTTPProxy    http://site.localhost:${ports.http}/shop
  Ingress      http://wiki.localhost:${ports.http}/
  HTTPRoute    http://api.localhost:${ports.http}/
  All routes   http://localhost:${ports.debug}/debug/tree
  Kubeconfig   ${join(folder, "kubeconfig")}
  Logs         ${join(folder, "access.log")} and bulkhead.log

Paste this line into another terminal (bash or zsh). It changes to this checkout's folder.
There, kubectl, bulkhead and curl will then talk to the playground, and a URL needs no port:

  ${lineToPaste(folder)}

Follow docs/tutorial.md, or try these:

${describeTour()}
`;
}

try {
  const args = process.argv.slice(2);
  const unknown = args.find((arg) => arg !== "--exit");
  if (unknown) throw new Error(`unknown argument ${unknown}; the only one is --exit`);
  const exits = args.length > 0;

  await installPrograms([DEFAULT_ENVOY]);
  await installGatewayCrds();
  const folder = scratchFolder();
  const ports = { ...USUAL_PORTS };
  for (const [name, port] of Object.entries(USUAL_PORTS)) ports[name] = await forward(folder, name, port);
  const inside = [process.execPath, "--import", "tsx", "test/playground/inside.ts", JSON.stringify(ports)];
  void runInSandbox(inside, folder, exits ? 130 : 0).then((code) => process.exit(code));
  while (!existsSync(envFile(folder))) await sleep(100);

  console.log(invitation(folder, ports));
  if (exits) {
    await takeTour(lineToPaste(folder));
    process.exit(0);
  }
  console.log(`Ctrl-C, or kill ${process.pid}, ends the playground and deletes all that is in it.`);
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exit(1);
}

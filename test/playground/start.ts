/* `npm start`, outside the sandbox: forwards three ports on 127.0.0.1 into it, and runs the demo there. */
import { join } from "node:path";
import { DEFAULT_ENVOY, installPrograms } from "../cluster/programs.ts";
import { Relay } from "../cluster/relay.ts";
import { runInSandbox, scratchFolder } from "../cluster/sandbox.ts";

const USUAL_PORTS = { api: 6443, http: 8080, https: 8443 };

/** A Unix socket is a file, so it reaches into another network namespace. If the port is taken, any free port is used. */
async function forward(folder: string, name: string, port: number): Promise<number> {
  const listen = (on: number): Promise<number> =>
    new Relay({ path: join(folder, `${name}.sock`) }).listen({ host: "127.0.0.1", port: on });
  return listen(port).catch(() => listen(0));
}

try {
  const args = process.argv.slice(2);
  const unknown = args.find((arg) => arg !== "--exit");
  if (unknown) throw new Error(`unknown argument ${unknown}; the only one is --exit`);
  const exits = args.length > 0;

  await installPrograms([DEFAULT_ENVOY]);
  const folder = scratchFolder();
  const ports = {};
  for (const [name, port] of Object.entries(USUAL_PORTS)) ports[name] = await forward(folder, name, port);
  const demo = [
    process.execPath,
    "--import",
    "tsx",
    "test/playground/inside.ts",
    JSON.stringify({ ports, exits }),
  ];
  process.exit(await runInSandbox(demo, folder, exits ? 130 : 0));
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exit(1);
}

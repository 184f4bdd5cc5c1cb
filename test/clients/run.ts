/* Installs the clients, which needs the network, and then starts the sandbox. */
import { installClients } from "./programs.ts";

await installClients();
await import("../cluster/run.ts");

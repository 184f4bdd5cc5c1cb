/* As test/cluster/run.ts, with the servers installed first: the sandbox has no network. */
import { installServers } from "./programs.ts";

installServers();
await import("../cluster/run.ts");

import { existsSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { defaultBootstrapOptions, sidecarSocket } from "../config/bootstrap-options.ts";
import { drain } from "../fleet/drain.ts";
import { hookLogger, printHookLog } from "../sidecar/hook-log.ts";
import { superviseChecker } from "../sidecar/supervisor.ts";
import {
  createLogger,
  errorMessage,
  fileErrorMessage,
  type HttpHandler,
  type LogFormat,
  startHttpServers,
  UserError,
} from "../telemetry/index.ts";
import {
  count,
  delay,
  duration,
  type FlagsOf,
  flag,
  ignoredAdminPort,
  ipAddress,
  port,
  text,
  withOptions,
} from "./flags.ts";

const readyFileOption = flag("--ready-file <path>", "Exists once Envoy has drained.", text, "/admin/ok");

const adminOption = flag(
  "--admin-address <path>",
  "Envoy's admin socket.",
  text,
  defaultBootstrapOptions.adminSocket,
);

const managerOptions = [
  flag("--serve-address <ip>", "Where `/shutdown` and `/healthz` are served.", ipAddress, "0.0.0.0"),
  flag("--serve-port <port>", "The port for them.", port, 8090),
  readyFileOption,
];
type ManagerFlags = FlagsOf<typeof managerOptions> & { readonly logFormat: LogFormat };

const sidecarOptions = [adminOption, ...managerOptions];
type SidecarFlags = FlagsOf<typeof sidecarOptions> & { readonly logFormat: LogFormat };

const shutdownOptions = [
  adminOption,
  flag(
    "--drain-delay <duration>",
    "How long Envoy first serves as usual. It stays ready, so kube-proxy goes on using the last Envoy of a node.",
    delay,
    0,
  ),
  flag(
    "--check-delay <duration>",
    "How long Envoy then fails `/ready` and asks clients to close, before its connections are first counted. Use it for a load balancer that probes `/ready` itself.",
    delay,
    0,
  ),
  flag("--check-interval <duration>", "How often Envoy's connections are counted.", duration, 5000),
  flag("--min-open-connections <count>", "Envoy has drained when it has no more than this.", count, 0),
  readyFileOption,
];
type ShutdownFlags = FlagsOf<typeof shutdownOptions> & { readonly logFormat: LogFormat };

const FILE_POLL = 200;

export function envoyCommand(): Command {
  const sidecar = withOptions(new Command("sidecar"), sidecarOptions).description(
    "Runs beside Envoy. It is the shutdown manager, and checks the password hashes that Envoy cannot, on a socket beside the admin socket.",
  );
  const manager = withOptions(new Command("shutdown-manager"), managerOptions).description(
    "The sidecar without the check of passwords. Its `/shutdown` answers once Envoy has drained, for Envoy's preStop hook.",
  );
  const shutdown = withOptions(new Command("shutdown"), [...shutdownOptions, ignoredAdminPort()]).description(
    "Drains Envoy, and ends when its connections have closed. It is the shutdown manager's own preStop hook.",
  );
  return new Command("envoy")
    .description("Helps an Envoy to check passwords, and to stop without losing requests.")
    .addCommand(sidecar.action(() => runSidecar(sidecar.optsWithGlobals())))
    .addCommand(manager.action(() => runManager(manager.optsWithGlobals())))
    .addCommand(shutdown.action(() => runShutdown(shutdown.optsWithGlobals())));
}

async function runSidecar(flags: SidecarFlags): Promise<void> {
  // First, so that a new Pod is not ready before it can check passwords.
  await superviseChecker(sidecarSocket(flags.adminAddress), createLogger({ format: flags.logFormat }));
  await runManager(flags);
}

async function runManager({ serveAddress, servePort, readyFile, logFormat }: ManagerFlags): Promise<void> {
  const logger = createLogger({ format: logFormat });
  // A file left by an earlier run of this container would let Envoy stop without draining.
  rmSync(readyFile, { force: true });
  printHookLog(readyFile, logger);
  const untilDrained: HttpHandler = async (_request, response) => {
    while (!existsSync(readyFile) && !response.destroyed) await sleep(FILE_POLL);
    response.end("OK\n");
  };
  const site = { address: serveAddress, port: servePort, flag: "--serve-port" };
  await startHttpServers(
    [
      { ...site, path: "/healthz", handler: (_request, response) => response.end("OK\n") },
      { ...site, path: "/shutdown", handler: untilDrained },
    ],
    logger,
  );
  logger.info({ port: servePort }, "the shutdown manager is listening");
  // Kubernetes takes a Pod out of its Services while any container is down. We keep no state that an error could spoil.
  process.on("uncaughtException", (cause) =>
    logger.error({ error: errorMessage(cause) }, "the shutdown manager goes on after an unexpected error"),
  );
  // SIGTERM comes as soon as the drain has ended, before Envoy's preStop hook has had its response.
  for (const signal of ["SIGTERM", "SIGINT"])
    process.once(signal, () => setTimeout(() => process.exit(0), 2 * FILE_POLL));
}

async function runShutdown({ adminAddress, readyFile, logFormat, ...options }: ShutdownFlags): Promise<void> {
  const logger = hookLogger(readyFile, createLogger({ format: logFormat }));
  await drain({ ...options, adminSocket: adminAddress }, logger);
  try {
    writeFileSync(readyFile, "");
  } catch (cause) {
    throw new UserError(`cannot write --ready-file ${readyFile}: ${fileErrorMessage(cause)}`);
  }
}

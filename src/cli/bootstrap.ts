import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { Command } from "commander";
import { parse } from "yaml";
import { type Fields, isFields } from "../api/lenient.ts";
import {
  type BootstrapOptions,
  DNS_LOOKUP_FAMILIES,
  defaultBootstrapOptions as defaults,
} from "../config/index.ts";
import { bootstrapFiles } from "../envoy/bootstrap.ts";
import { asJson } from "../inspect/terminal.ts";
import { fileErrorMessage, UserError } from "../telemetry/errors.ts";
import {
  bytes,
  certificateFiles,
  choice,
  count,
  type FlagsOf,
  flag,
  host,
  ignoredAdminPort,
  port,
  text,
  withOptions,
} from "./flags.ts";
import { merge } from "./merge.ts";

const bootstrapOptions = [
  flag("--xds-address <host>", "Where Envoy finds Bulkhead.", host, defaults.xds.address),
  flag("--xds-port <port>", "Bulkhead's xDS port.", port, defaults.xds.port),
  flag("--admin-address <path>", "The Unix socket for Envoy's admin interface.", text, defaults.adminSocket),
  flag("--envoy-cafile <path>", "The CA that signed Bulkhead's certificate.").env("ENVOY_CAFILE"),
  flag("--envoy-cert-file <path>", "Envoy's certificate for xDS.").env("ENVOY_CERT_FILE"),
  flag("--envoy-key-file <path>", "That certificate's key.").env("ENVOY_KEY_FILE"),
  flag("--resources-dir <path>", "A folder for SDS files, with which Envoy notices renewed certificates."),
  flag(
    "--namespace <name>",
    "Envoy's namespace, which names the xDS cluster's stats.",
    text,
    defaults.namespace,
  ).env("CONTOUR_NAMESPACE"),
  choice(
    "--dns-lookup-family <family>",
    "How a host name in `--xds-address` is resolved: auto, v4, v6 or all.",
    DNS_LOOKUP_FAMILIES,
    defaults.dnsLookupFamily,
  ),
  flag(
    "--memory-limit <quantity>",
    "The memory limit of Envoy's container, such as 1Gi. Envoy sheds load to stay below it.",
    bytes,
  ),
  flag("--overload-max-heap <bytes>", "Envoy stops taking requests when its heap nears this size.", count),
  flag(
    "--overload-downstream-max-conn <count>",
    "The most connections that Envoy takes from clients.",
    count,
  ),
  flag("--merge <path>", "A YAML or JSON file of additions to the bootstrap."),
];
type Flags = FlagsOf<typeof bootstrapOptions>;

export function bootstrapCommand(): Command {
  const command = new Command("bootstrap")
    .description("Writes the file that Envoy starts from.")
    .argument("<path>", "Where to write it, or - for standard output.");
  const version = choice("--xds-resource-version <version>", "Always v3.", ["v3"], "v3");
  return withOptions(command, [...bootstrapOptions, ignoredAdminPort(), version]).action(
    (path: string, flags: Flags) => {
      const additions = readAdditions(flags.merge);
      writeBootstrap(path, optionsFrom(flags, additions), additions);
    },
  );
}

const RESOLVER_KEYS = ["typed_dns_resolver_config", "dns_resolution_config", "use_tcp_for_dns_lookups"];

/** An overload manager or a resolver in `additions` replaces our default, because Envoy may reject a mixture of the two. */
function optionsFrom(flags: Flags, additions: Fields): BootstrapOptions {
  if (!flags.adminAddress.includes("/")) {
    throw new UserError("--admin-address must be the path of a Unix socket, such as /admin/admin.sock");
  }
  const files = { caFile: flags.envoyCafile, certFile: flags.envoyCertFile, keyFile: flags.envoyKeyFile };
  return {
    xds: { address: flags.xdsAddress, port: flags.xdsPort },
    adminSocket: flags.adminAddress,
    tls: certificateFiles(files, "--envoy-cafile, --envoy-cert-file and --envoy-key-file"),
    resourcesDir: flags.resourcesDir && resolve(flags.resourcesDir),
    namespace: flags.namespace,
    dnsLookupFamily: flags.dnsLookupFamily,
    maxHeapBytes: flags.overloadMaxHeap,
    maxDownstreamConnections: flags.overloadDownstreamMaxConn,
    memoryLimitBytes: "overload_manager" in additions ? undefined : flags.memoryLimit,
    hasOwnResolver: RESOLVER_KEYS.some((key) => key in additions),
  };
}

function readAdditions(path: string | undefined): Fields {
  let additions: unknown;
  try {
    additions = (path && parse(readFileSync(path, "utf8"))) ?? {};
  } catch (cause) {
    throw new UserError(`cannot read --merge ${path}: ${fileErrorMessage(cause).split("\n")[0]}`);
  }
  if (!isFields(additions))
    throw new UserError(`--merge ${path} must hold a part of a bootstrap, with keys such as stats_sinks`);
  const camelCase = Object.keys(additions).find((key) => /[A-Z]/.test(key));
  if (camelCase)
    throw new UserError(`--merge ${path} has the key ${camelCase}; write keys in snake_case, as ours are`);
  return additions;
}

function writeBootstrap(path: string, options: BootstrapOptions, additions: unknown): void {
  const { bootstrap: ours, secrets } = bootstrapFiles(options);
  const bootstrap = merge(ours, additions);
  for (const [secretPath, content] of secrets) writeJson(secretPath, content);
  if (path === "-") process.stdout.write(asJson(bootstrap));
  else writeJson(path, bootstrap);
}

function writeJson(path: string, content: unknown): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, asJson(content));
  } catch (cause) {
    throw new UserError(`cannot write ${path}: ${fileErrorMessage(cause)}`);
  }
}

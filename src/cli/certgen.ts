import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { stringify } from "yaml";
import type { Identity } from "../pki/identity.ts";
import { errorMessage, fileErrorMessage, UserError } from "../telemetry/errors.ts";
import {
  accessOptions,
  certgenOptions,
  certgenSettings,
  choice,
  type FlagsOf,
  flag,
  objectName,
  withOptions,
} from "./flags.ts";

const commandOptions = [
  flag("--kube", "Keeps a CA and both sides' certificates as Secrets. Run again, it renews what is due."),
  flag("--pem", "Writes new certificates as PEM files. The CA's key is not kept."),
  flag("--yaml", "Writes the same as Secret manifests."),
  ...accessOptions,
  flag("--namespace <name>", "The Secrets' namespace.", objectName, "projectcontour").env(
    "CONTOUR_NAMESPACE",
  ),
  flag("--overwrite", "Replaces files, and Secrets that Bulkhead did not make."),
  choice(
    "--secrets-format <format>",
    "`compact`, or `legacy`, which adds the Secret `cacert`.",
    ["legacy", "compact"],
    "legacy",
  ),
  ...certgenOptions,
];
type Flags = FlagsOf<typeof commandOptions>;

export function certgenCommand(): Command {
  const command = new Command("certgen")
    .description("Makes the certificates for xDS.")
    .argument("[dir]", "Where files go.", "certs");
  return withOptions(command, commandOptions).action(certgen);
}

async function certgen(folder: string, flags: Flags): Promise<void> {
  const writesFiles = flags.pem || flags.yaml;
  if (!flags.kube && !writesFiles)
    throw new UserError("say where the certificates go: --kube, --pem or --yaml");
  if (flags.kube && writesFiles)
    throw new UserError("--kube keeps its own CA, so it cannot go with --pem or --yaml");
  if (flags.kube) await ensureInCluster(flags);
  else writeFiles(folder, await renderFiles(flags), flags);
}

async function ensureInCluster(flags: Flags): Promise<void> {
  const { Credentials, KubeClient } = await import("../kube/index.ts");
  const { ensureCertificates } = await import("../fleet/certificate-secrets.ts");
  const client = new KubeClient(await Credentials.load(flags));
  const options = { ...certgenSettings(flags), namespace: flags.namespace, overwrite: flags.overwrite };
  try {
    await ensureCertificates(client, { ...options, isLegacy: flags.secretsFormat === "legacy" });
  } catch (cause) {
    throw new UserError(
      `cannot keep the certificates in namespace ${flags.namespace}: ${errorMessage(cause)}`,
    );
  } finally {
    client.close();
  }
  process.stdout.write(
    `The Secrets contourcert${options.nameSuffix} and envoycert${options.nameSuffix} in ${flags.namespace} are up to date.\n`,
  );
}

/** By file name. */
async function renderFiles(flags: Flags): Promise<Map<string, string>> {
  const { ROLES, subjects, upToDateCa, upToDateIdentity } = await import("../fleet/certificates.ts");
  const { identityEntries, secretManifest } = await import("../fleet/certificate-secrets.ts");
  const { lifetime, nameSuffix } = certgenSettings(flags);
  const ca = await upToDateCa(undefined, lifetime);
  const files = new Map<string, string>();
  const addSecret = (name: string, entries: Record<string, string>): unknown =>
    flags.yaml &&
    files.set(
      `${name}${nameSuffix}.yaml`,
      stringify(secretManifest(`${name}${nameSuffix}`, flags.namespace, entries)),
    );

  if (flags.pem) files.set("cacert.pem", ca.certificate);
  if (flags.secretsFormat === "legacy") addSecret("cacert", { "cacert.pem": ca.certificate });
  for (const role of ROLES) {
    const identity: Identity = await upToDateIdentity(undefined, subjects[role], ca, lifetime);
    if (flags.pem) files.set(`${role}cert.pem`, identity.cert).set(`${role}key.pem`, identity.key);
    addSecret(`${role}cert`, identityEntries(identity));
  }
  return files;
}

/** All or none: half of a new set would not work with the other half of an old one. */
function writeFiles(folder: string, files: ReadonlyMap<string, string>, { overwrite }: Flags): void {
  const taken = [...files.keys()].find((name) => existsSync(join(folder, name)));
  if (taken && !overwrite)
    throw new UserError(`${join(folder, taken)} exists; give --overwrite to replace it`);
  try {
    mkdirSync(folder, { recursive: true });
    for (const [name, content] of files) writeFileSync(join(folder, name), content, { mode: 0o600 });
  } catch (cause) {
    throw new UserError(`cannot write to ${folder}: ${fileErrorMessage(cause)}`);
  }
  process.stdout.write(`Wrote ${[...files.keys()].join(", ")} to ${folder}.\n`);
}

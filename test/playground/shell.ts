/* The file that a user sources, so that kubectl, bulkhead and curl reach the playground. */
import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BULKHEAD } from "../cluster/bulkhead.ts";
import { programPath } from "../cluster/programs.ts";

/** The ports on the user's 127.0.0.1. */
export interface Ports {
  readonly api: number;
  readonly http: number;
  readonly https: number;
  readonly debug: number;
}

/** Quotes a word for a shell, if it needs that. */
function quoted(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

function writePrograms(bin: string): void {
  mkdirSync(bin);
  for (const name of ["kubectl", "helm"] as const) symlinkSync(programPath(name), join(bin, name));
  const script = `#!/bin/sh\nexec ${quoted(process.execPath)} ${quoted(BULKHEAD)} "$@"\n`;
  for (const name of ["bulkhead", "kubectl-bulkhead"])
    writeFileSync(join(bin, name), script, { mode: 0o755 });
}

/** This stands in for DNS and a load balancer, so a command is the same here as against a real cluster. */
function writeCurlSettings(folder: string, ports: Ports, ca: string): void {
  writeFileSync(join(folder, "ca.crt"), ca);
  const settings = [
    `connect-to = ":80:127.0.0.1:${ports.http}"`,
    `connect-to = ":443:127.0.0.1:${ports.https}"`,
    `cacert = ${JSON.stringify(join(folder, "ca.crt"))}`,
    'noproxy = "*"',
    "no-progress-meter",
  ];
  writeFileSync(join(folder, ".curlrc"), `${settings.join("\n")}\n`);
}

export const envFile = (folder: string): string => join(folder, "env");

export const lineToPaste = (folder: string): string => `. ${quoted(envFile(folder))}`;

export function prepareShell(folder: string, ports: Ports, kubeconfig: string, ca: string): void {
  writePrograms(join(folder, "bin"));
  writeCurlSettings(folder, ports, ca);
  copyFileSync(kubeconfig, join(folder, "kubeconfig"));
  const lines = [
    `export PLAYGROUND=${quoted(folder)}`,
    'export KUBECONFIG="$PLAYGROUND/kubeconfig" KUBECACHEDIR="$PLAYGROUND/cache"',
    'export CURL_HOME="$PLAYGROUND" PATH="$PLAYGROUND/bin:$PATH"',
    `cd ${quoted(process.cwd())}`,
  ];
  writeFileSync(envFile(folder), `${lines.join("\n")}\n`);
}

/* Gateway API's CRDs, from its Go module. They are cached outside the checkout. */
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { CACHE, download, sha256 } from "./programs.ts";

const MODULE = "sigs.k8s.io/gateway-api";

/** With the checksums that Go's database has for them. */
const RELEASES = {
  "v1.7.0": "duVnm7nO6oXfMMUWfcDoBph47CYR/ME3NGxccOVglaY=",
  "v1.1.0": "DsLDXCi6jR+Xz8/xd0Z1PYl2Pn0TyaFMOPPZIj4inDM=",
};

export type Release = keyof typeof RELEASES;
export type Channel = "standard" | "experimental";

export function gatewayCrdFolder(release: Release, channel: Channel | ""): string {
  return join(CACHE, `gateway-api-${release}`, channel);
}

export async function installGatewayCrds(): Promise<void> {
  for (const release of Object.keys(RELEASES) as Release[]) {
    if (!existsSync(gatewayCrdFolder(release, ""))) await install(release);
  }
}

async function install(release: Release): Promise<void> {
  const target = gatewayCrdFolder(release, "");
  console.error(`Downloading the CRDs of Gateway API ${release} to ${target} (once)`);
  const proxy =
    process.env.GOPROXY?.split(/[,|]/).find((url) => url.startsWith("http")) ?? "https://proxy.golang.org";
  const files = unzipSync(await download(`${proxy.replace(/\/$/, "")}/${MODULE}/@v/${release}.zip`));
  if (checksumOf(files) !== RELEASES[release])
    throw new Error(`the download of Gateway API ${release} has the wrong checksum`);

  const partial = `${target}.${process.pid}`;
  for (const [name, content] of Object.entries(files)) {
    // The admission policy that comes with them would forbid a test to change channels.
    const path = /\/config\/crd\/(\w+\/gateway\.networking[^/]*\.yaml)$/.exec(name)?.[1];
    if (!path || path.includes("_vap_")) continue;
    mkdirSync(dirname(join(partial, path)), { recursive: true });
    writeFileSync(join(partial, path), content);
  }
  renameSync(partial, target);
}

/** Go's "h1": a hash of the list of each file's hash. */
function checksumOf(files: Record<string, Uint8Array>): string {
  const lines = Object.keys(files)
    .sort()
    .map((name) => `${sha256(Buffer.from(files[name]))}  ${name}\n`);
  return Buffer.from(sha256(lines.join("")), "hex").toString("base64");
}

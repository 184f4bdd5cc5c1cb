/*
 * The node's images, built by buildah with no registry. Bulkhead's come from its own Dockerfile. Those that it
 * would pull are stand-ins under the same names, made of Debian's and conda-forge's packages and of the real Envoy.
 */
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "yaml";
import { findCommand } from "../../cluster/distribution.ts";
import { CACHE, condaEnvironment, DEFAULT_ENVOY, envoyPath, sha256 } from "../../cluster/programs.ts";
import { CHART, CHECKOUT, IMAGES, PREVIOUS_RELEASE, previousCheckout } from "../layout.ts";
import { run, WITH_READ_ONLY_CGROUPS } from "./commands.ts";

const STORE = join(CACHE, "node-images");
export const ARCHIVES = join(STORE, "archives");
const NODEJS = "nodejs=24.16.0";
/** conda-forge's OpenSSL looks for its settings where it was installed, which a container's user may not enter. */
const BASE_ENVIRONMENT = ["PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "OPENSSL_CONF=/dev/null"];

/** Builds what has changed since the last run. Returns the archives' file names. */
export async function buildImages(folder: string): Promise<string[]> {
  mkdirSync(ARCHIVES, { recursive: true });
  const previous = await checkOutPreviousRelease(folder);
  const base = await standIn("base", [NODEJS, ...BASE_ENVIRONMENT], fillBase);
  const envoy = await standIn("envoy", [DEFAULT_ENVOY], fillEnvoy);
  const pause = await standIn("pause", [], (container) =>
    fillStatic(container, findCommand(["catatonit"]), "-P"),
  );
  const coreDns = await standIn("coredns", [], (container) =>
    fillStatic(container, `${condaEnvironment("coredns", ["coredns=1.8.4"])}/bin/coredns`),
  );
  const envoyNames = new Set([CHECKOUT, previous].map(envoyImageOf));
  const [current, released] = [await build(CHECKOUT, base, folder), await build(previous, base, folder)];
  return [
    await archive(pause, IMAGES.pause),
    await archive(coreDns, IMAGES.coreDns),
    await archive(base, IMAGES.nodeJs),
    ...(await Promise.all([...envoyNames].map((name) => archive(envoy, name)))),
    await archive(current, `${IMAGES.repository}:${yamlAt(CHECKOUT, "Chart.yaml").appVersion}`),
    await archive(released, `${IMAGES.repository}:${PREVIOUS_RELEASE}`),
  ];
}

function buildah(...args: string[]): Promise<string> {
  const storage = ["--storage-driver=overlay", `--root=${STORE}/root`, `--runroot=${STORE}/run`];
  const env = { ...process.env, BUILDAH_ISOLATION: "chroot", BUILDAH_FORMAT: "docker" };
  return run([...WITH_READ_ONLY_CGROUPS, "buildah", ...storage, ...args], { env });
}

async function checkOutPreviousRelease(folder: string): Promise<string> {
  const [target, tar] = [previousCheckout(folder), join(folder, "previous.tar")];
  mkdirSync(target, { recursive: true });
  await run(["git", "-C", CHECKOUT, "archive", `--output=${tar}`, PREVIOUS_RELEASE]).catch((error) => {
    throw new Error(`this needs a clone that has the commit ${PREVIOUS_RELEASE}: ${error.message}`);
  });
  await run(["tar", "--extract", `--file=${tar}`, `--directory=${target}`]);
  return target;
}

function yamlAt(checkout: string, file: string) {
  return parse(readFileSync(join(checkout, CHART, file), "utf8"));
}

/** The chart's default, under the full name that containerd looks for. */
function envoyImageOf(checkout: string): string {
  const { repository, tag } = yamlAt(checkout, "values.yaml").envoy.image;
  return `docker.io/${repository.replace(/^docker\.io\//, "")}:${tag}`;
}

/** Returns the image's id. It is made again only when its inputs change. */
async function standIn(name: string, inputs: string[], fill: (container: string) => Promise<void>) {
  const tag = `localhost/stand-in/${name}:${sha256(inputs.join()).slice(0, 8)}`;
  const known = await buildah("images", "--quiet", "--no-trunc", tag).catch(() => "");
  if (known) return known.replace("sha256:", "");
  console.error(`Making the image ${tag} (once)`);
  const container = await buildah("from", "scratch");
  await fill(container);
  return buildah("commit", "--quiet", "--rm", container, tag);
}

async function fillBase(container: string): Promise<void> {
  const root = join(STORE, "debian");
  rmSync(root, { recursive: true, force: true });
  const sources = ["apt-get", "indextargets", "--format=$(REPO_URI)", "Label: Debian", "Codename: bookworm"];
  const mirror = (await run(sources)).split("\n").filter(Boolean).slice(0, 1);
  await run([...WITH_READ_ONLY_CGROUPS, "debootstrap", "--variant=minbase", "bookworm", root, ...mirror]);
  for (const unused of ["usr/share/doc", "usr/share/locale", "var/cache/apt", "var/lib/apt/lists"])
    rmSync(join(root, unused), { recursive: true, force: true });
  await buildah("copy", container, root, "/");
  rmSync(root, { recursive: true });
  for (const part of ["bin", "lib"])
    await buildah("copy", container, join(condaEnvironment("node", [NODEJS]), part), `/usr/local/${part}`);
  await buildah("config", ...BASE_ENVIRONMENT.map((entry) => `--env=${entry}`), container);
}

async function fillEnvoy(container: string): Promise<void> {
  const envoy = envoyPath(DEFAULT_ENVOY);
  await buildah("copy", container, envoy, "/usr/local/bin/envoy");
  for (const library of (await run(["ldd", envoy])).match(/\/\S+/g))
    await buildah("copy", container, await run(["realpath", library]), library);
  await buildah("config", "--env=PATH=/usr/local/bin", "--user=65532", container);
}

async function fillStatic(container: string, program: string, ...args: string[]): Promise<void> {
  const path = `/${basename(program)}`;
  await buildah("copy", container, program, path);
  await buildah("config", `--entrypoint=${JSON.stringify([path, ...args])}`, "--user=65535", container);
}

/** Builds the checkout's Dockerfile as it is, on the stand-in for its base. */
async function build(checkout: string, base: string, folder: string): Promise<string> {
  const dockerfile = readFileSync(join(checkout, "Dockerfile"), "utf8");
  for (const [, name] of dockerfile.matchAll(/^FROM (\S*node:\S+)/gm))
    await buildah("tag", base, `docker.io/library/${basename(name)}`);
  console.error(`Building ${join(checkout, "Dockerfile")}`);
  const idFile = join(folder, "image-id");
  const flags = ["--pull-never", "--layers", `--iidfile=${idFile}`, ...(await npmSettings(folder))];
  await buildah("build", ...flags, checkout);
  return readFileSync(idFile, "utf8").replace("sha256:", "");
}

/** Lends the build this machine's npm registry and CA. They are mounted, and so stay out of the image. */
async function npmSettings(folder: string): Promise<string[]> {
  const setting = async (key: string) => (await run(["npm", "config", "get", key])).replace(/^null$/, "");
  const ca = (await setting("cafile")) || process.env.NODE_EXTRA_CA_CERTS;
  const npmrc = join(folder, "npmrc");
  writeFileSync(npmrc, `registry=${await setting("registry")}\n${ca ? "cafile=/run/npm-ca.crt\n" : ""}`);
  return [`--volume=${npmrc}:/root/.npmrc:ro`, ...(ca ? [`--volume=${ca}:/run/npm-ca.crt:ro`] : [])];
}

/** One archive is kept for each name. */
async function archive(id: string, name: string): Promise<string> {
  const path = join(ARCHIVES, `${name.replace(/\W/g, "-")}.tar`);
  const stamp = `${path}.id`;
  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== id) {
    rmSync(`${path}.partial`, { force: true });
    await buildah("push", "--quiet", id, `docker-archive:${path}.partial:${name}`);
    renameSync(`${path}.partial`, path);
    writeFileSync(stamp, id);
  }
  return basename(path);
}

/* The Dockerfile's last build step: fills a folder with all that the image holds. It runs after `npm run build`. */
import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";

const [root] = process.argv.slice(2);
/** The build has put what we use of this library, and of its dependencies, into dist/. */
const BUNDLED = "@kubernetes/client-node";
const NOTICES = /^(package\.json|(licen[cs]e|notice|copying)[^/]*)$/i;
const NEVER_LOADED = /\.([cm]?ts|map|md)$/;

function write(path, content, mode = 0o644) {
  fs.mkdirSync(dirname(join(root, path)), { recursive: true });
  fs.writeFileSync(join(root, path), content, { mode });
}

/** Follows links. Every user may read the copy, since OpenShift chooses the user. */
function copy(source, path = source) {
  write(path, fs.readFileSync(source), fs.statSync(source).mode & 0o100 ? 0o755 : 0o644);
}

function copyToApp(folder, isWanted = () => true) {
  for (const name of fs.readdirSync(folder, { recursive: true })) {
    const path = join(folder, name);
    if (isWanted(name) && fs.statSync(path).isFile()) copy(path, join("app", path));
  }
}

function packages(selector) {
  const found = JSON.parse(execFileSync("npm", ["query", selector], { maxBuffer: 2 ** 28 }));
  return new Set(found.map(({ location }) => location).filter(Boolean));
}

function addPackages() {
  const direct = `:root > .prod:not([name="${BUNDLED}"])`;
  const loaded = packages(`${direct}, ${direct} *`);
  for (const folder of packages(".prod")) {
    const runs = (name) => loaded.has(folder) && !NEVER_LOADED.test(name) && !name.startsWith("node_modules");
    // A bundled package keeps its licence, and the file by which scanners find its version.
    copyToApp(folder, (name) => NOTICES.test(name) || runs(name));
  }
}

function addBulkhead() {
  for (const file of ["LICENSE", "package.json"]) copy(file, join("app", file));
  for (const folder of ["protos", "schemas"]) copyToApp(folder);
  copyToApp("dist", (name) => !name.startsWith("proto/generated"));
  // There is no /usr/bin/env.
  const main = "dist/cli/main.js";
  write(join("app", main), fs.readFileSync(main, "utf8").replace(/^#!.*/, "#!/app/bin/node"));
  fs.mkdirSync(join(root, "app/bin"));
  fs.symlinkSync(`../${main}`, join(root, "app/bin/bulkhead"));
  fs.symlinkSync(process.execPath, join(root, "app/bin/node"));
}

function addNode() {
  const libraries = execFileSync("ldd", [process.execPath], { encoding: "utf8" }).match(/\/\S+/g);
  const notices = [join(process.execPath, "../../LICENSE"), "/etc/os-release", "/etc/debian_version"];
  for (const file of [process.execPath, ...libraries, ...notices.filter(fs.existsSync)]) copy(file);
  write("etc/nsswitch.conf", "hosts: files dns\n");
  describePackagesOf(libraries);
}

/** Their licences, and their versions in the place where scanners look in an image that has no dpkg. */
function describePackagesOf(libraries) {
  const dpkg = (...args) => spawnSync("dpkg-query", args, { encoding: "utf8" }).stdout ?? "";
  // dpkg knows some files of /usr/lib by their path under /lib.
  const paths = libraries
    .map((path) => fs.realpathSync(path))
    .flatMap((path) => [path, path.replace(/^\/usr/, "")]);
  for (const name of new Set(dpkg("--search", ...paths).match(/^[^\s:]+(?=:)/gm))) {
    write(`var/lib/dpkg/status.d/${name}`, dpkg("--status", name));
    const copyright = `/usr/share/doc/${name}/copyright`;
    if (fs.existsSync(copyright)) copy(copyright);
  }
}

process.umask(0o022);
addPackages();
addBulkhead();
addNode();

/* The real clients and servers that the tests drive. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { installChromium } from "../cluster/browser.ts";
import { fromDistribution } from "../cluster/distribution.ts";
import { CACHE, condaEnvironment, download, sha256 } from "../cluster/programs.ts";

const PACKAGES = {
  clients: ["curl=8.23.0", "git=2.56.0", "postgresql=18.6", "coredns=1.8.4"],
  java: ["openjdk=25.0.2"],
};

/** Apache HttpClient and what it needs, by their paths in Maven Central, with their SHA-256. */
const JARS = {
  "org/apache/httpcomponents/client5/httpclient5/5.4.4/httpclient5-5.4.4.jar":
    "3f8657eab91b7533e5cf232d4e268253c4ff9f99f1e4bcd67841618bed67f2de",
  "org/apache/httpcomponents/core5/httpcore5/5.3.4/httpcore5-5.3.4.jar":
    "f2b2fd7a0164e8c3120cd8437bc9fea439239e165c17262b3e907daa7e979f80",
  "org/apache/httpcomponents/core5/httpcore5-h2/5.3.4/httpcore5-h2-5.3.4.jar":
    "1fb4f34e4b612e7c127ad693335583587850b17ce9b1c366f9de1ca49fe2c781",
  "org/slf4j/slf4j-api/1.7.36/slf4j-api-1.7.36.jar":
    "d3ef575e3e4979678dc01bf1dcce51021493b4d11fb7f1be8ad982877c16a1c0",
};

const jarPath = (path: string): string => join(CACHE, "jars", basename(path));

export const CLASS_PATH = Object.keys(JARS).map(jarPath).join(":");

export function pathOf(name: "curl" | "git" | "psql" | "postgres" | "initdb" | "coredns" | "java"): string {
  const environment = name === "java" ? "java" : "clients";
  return join(condaEnvironment(environment, PACKAGES[environment]), "bin", name);
}

export async function installClients(): Promise<void> {
  for (const [name, packages] of Object.entries(PACKAGES)) condaEnvironment(name, packages);
  installChromium();
  if (!fromDistribution(["dig"], "bind9-dnsutils")) throw new Error("the tests of DNS need dig. Install it");
  mkdirSync(join(CACHE, "jars"), { recursive: true });
  for (const [path, digest] of Object.entries(JARS)) {
    if (existsSync(jarPath(path))) continue;
    const jar = await download(`https://repo.maven.apache.org/maven2/${path}`);
    if (sha256(jar) !== digest) throw new Error(`the download of ${path} has the wrong checksum`);
    writeFileSync(jarPath(path), jar);
  }
}

/* Finds the cluster and the user to talk as, by kubectl's rules. */
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { parseAllDocuments } from "yaml";
import { fileText } from "../api/file-text.ts";
import { type Fields, fieldsOf, itemsOf, textOf } from "../api/lenient.ts";
import { errorCode, fileErrorMessage, UserError } from "../telemetry/index.ts";
import { type Cluster, KubeConfig, type User } from "./kubeconfig.ts";
import { proxyFromEnvironment } from "./proxy.ts";

export interface CredentialSource {
  readonly incluster?: boolean;
  readonly kubeconfig?: string;
  /** Replaces the kubeconfig's `current-context`. */
  readonly context?: string | undefined;
}

export interface CurrentContext {
  /** Such as "the kubeconfig /a/b", for messages. */
  readonly origin: string;
  readonly cluster: Cluster;
  readonly user: User;
  readonly namespace: string | undefined;
  /** The entries as the file has them, for the keys that the library drops. */
  readonly written: { readonly cluster: Fields; readonly user: Fields };
  /** The folder of the file that has the user. */
  readonly userFolder: string;
}

interface File {
  readonly path: string;
  readonly config: KubeConfig;
  readonly written: Fields;
}

export const ANONYMOUS: User = { name: "anonymous" };

export function readCurrentContext(source: CredentialSource): CurrentContext {
  const paths = kubeconfigPaths(source);
  if (paths.length > 0) return fromFiles(paths.map(readFile), source.context);
  if (source.context) throw new UserError(`found no kubeconfig to look for the context ${source.context} in`);
  return fromServiceAccount();
}

function kubeconfigPaths({ incluster, kubeconfig }: CredentialSource): string[] {
  if (incluster) return [];
  if (kubeconfig) return [kubeconfig];
  const listed = (process.env.KUBECONFIG ?? "").split(delimiter).filter((path) => path !== "");
  const found = (listed.length > 0 ? listed : [join(homedir(), ".kube", "config")]).filter(existsSync);
  // With no file and no Pod, reading the first one tells the user what is missing.
  return found.length > 0 || process.env.KUBERNETES_SERVICE_HOST ? found : listed;
}

function readFile(path: string): File {
  try {
    // kubectl reads YAML 1.1, and only a file's first document.
    const options = { version: "1.1", uniqueKeys: false } as const;
    const [document] = parseAllDocuments(fileText(readFileSync(path)), options);
    const [error] = document?.errors ?? [];
    if (error) throw new Error(`it is not valid YAML: ${error.message.replace(/:\n.*/s, "")}`);
    const written = fieldsOf(document?.toJS());
    const config = new KubeConfig();
    // An unfinished entry matters only to the context that uses it.
    config.loadFromString(JSON.stringify(written), { onInvalidEntry: "filter" });
    config.makePathsAbsolute(dirname(resolve(path)));
    return { path, config, written };
  } catch (cause) {
    throw new UserError(`cannot use the kubeconfig ${path}: ${describeFailure(cause, path)}`);
  }
}

/** The first file that sets a value or has a name wins. The library's own merge refuses a repeated name. */
function fromFiles(files: readonly File[], chosen: string | undefined): CurrentContext {
  const origin = `the kubeconfig ${files.map(({ path }) => path).join(delimiter)}`;
  const name = chosen || files.map(({ config }) => config.getCurrentContext()).find(Boolean);
  if (!name) throw new UserError(`${origin} has no current context`);
  const context = firstWith(files, "context", name)?.config.getContextObject(name);
  if (!context) throw new UserError(`${origin} has no context ${name} that names a cluster`);
  const clusterFile = firstWith(files, "cluster", context.cluster);
  const cluster = clusterFile?.config.getCluster(context.cluster);
  if (!cluster) throw new UserError(`${origin} has no cluster ${context.cluster} with a server`);
  const userFile = firstWith(files, "user", context.user);
  const server = serverUrl(cluster.server, origin);
  return {
    origin,
    cluster: { ...cluster, server, proxyUrl: cluster.proxyUrl || proxyFromEnvironment(new URL(server)) },
    user: userFile?.config.getUser(context.user) ?? ANONYMOUS,
    namespace: context.namespace,
    written: {
      cluster: entryOf(clusterFile, "cluster", context.cluster) ?? {},
      user: entryOf(userFile, "user", context.user) ?? {},
    },
    userFolder: dirname(resolve(userFile?.path ?? "")),
  };
}

type EntryKind = "context" | "cluster" | "user";

function firstWith(files: readonly File[], kind: EntryKind, name: string): File | undefined {
  return files.find((file) => entryOf(file, kind, name));
}

function entryOf(file: File | undefined, kind: EntryKind, name: string): Fields | undefined {
  const entry = itemsOf(file?.written[`${kind}s`]).find((one) => fieldsOf(one).name === name);
  return entry ? fieldsOf(fieldsOf(entry)[kind]) : undefined;
}

/** kubectl reads a bare `localhost:8001` as plain HTTP. */
function serverUrl(server: string, origin: string): string {
  const url = /^[^/]+:\d+$/.test(server) ? `http://${server}` : server;
  if (/^https?:\/\//.test(url) && URL.canParse(url)) return url;
  throw new UserError(`${origin} gives ${JSON.stringify(server)} as the server, which is no URL`);
}

/** A Pod reaches its own API server directly, whatever proxy its environment names for the world outside. */
function fromServiceAccount(): CurrentContext {
  const config = new KubeConfig();
  config.loadFromCluster();
  const [cluster, user] = [config.getCurrentCluster(), config.getCurrentUser()];
  if (!process.env.KUBERNETES_SERVICE_HOST || !cluster || !user) {
    throw new UserError(
      "found no cluster to talk to: this is not a Pod, so give --kubeconfig FILE without --incluster",
    );
  }
  const origin = "the Pod's service account";
  return {
    origin,
    cluster: { ...cluster, server: serverUrl(cluster.server, origin) },
    user,
    namespace: textOf(config.getContexts()[0]?.namespace?.trim()),
    written: { cluster: {}, user: {} },
    userFolder: "",
  };
}

/** A parser's message goes on to quote the file, tokens and all, so only its first line is kept. */
export function describeFailure(cause: unknown, namedAlready?: string): string {
  const [reason = ""] = fileErrorMessage(cause).split("\n");
  const file = errorCode(cause) && Reflect.get(Object(cause), "path");
  return typeof file === "string" && file !== namedAlready ? `${file}: ${reason}` : reason;
}

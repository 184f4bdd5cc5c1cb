import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Pod } from "./pod.ts";

type Files = Record<string, string>;

const tokens = new WeakMap<Pod, string>();

export function fieldOf({ manifest, address }: Pod, { fieldPath }): string {
  return fieldPath === "status.podIP" ? address : manifest.metadata[fieldPath.replace("metadata.", "")];
}

/** Makes or refreshes every volume. Returns false while something that one needs is missing. */
export async function writeVolumes(pod: Pod): Promise<boolean> {
  try {
    for (const volume of pod.manifest.spec.volumes ?? []) {
      const folder = join(pod.folder, volume.name);
      mkdirSync(folder, { recursive: true });
      const sources = volume.emptyDir ? [] : (volume.projected?.sources ?? [volume]);
      const parts = await Promise.all(sources.map((source) => filesOf(pod, source)));
      if (parts.length > 0) swapIn(folder, Object.assign({}, ...parts));
    }
    return true;
  } catch {
    return false;
  }
}

async function filesOf(pod: Pod, { secret, configMap, downwardAPI, serviceAccountToken }): Promise<Files> {
  const { api } = pod.cluster;
  const { namespace } = pod.manifest.metadata;
  if (downwardAPI)
    return Object.fromEntries(downwardAPI.items.map(({ path, fieldRef }) => [path, fieldOf(pod, fieldRef)]));
  if (serviceAccountToken) {
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${pod.manifest.spec.serviceAccountName}/token`;
    if (!tokens.has(pod)) tokens.set(pod, (await api.post(path, { spec: {} })).status.token);
    return { [serviceAccountToken.path]: tokens.get(pod) };
  }
  const { secretName, name = secretName, items } = secret ?? configMap;
  const { data = {} } = await api.get({
    apiVersion: "v1",
    kind: secret ? "Secret" : "ConfigMap",
    metadata: { namespace, name },
  });
  const wanted = items ?? Object.keys(data).map((key) => ({ key, path: key }));
  return Object.fromEntries(wanted.map(({ key, path }) => [path, secret ? atob(data[key]) : data[key]]));
}

/** As the kubelet does it, because Envoy watches for that: all files change at once, by renaming a link. */
function swapIn(folder: string, files: Files): void {
  const version = `..${createHash("sha256").update(JSON.stringify(files)).digest("hex").slice(0, 12)}`;
  if (existsSync(join(folder, version))) return;
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, version, path)), { recursive: true });
    writeFileSync(join(folder, version, path), content);
  }
  symlinkSync(version, join(folder, "..data_tmp"));
  renameSync(join(folder, "..data_tmp"), join(folder, "..data"));
  for (const [name] of Object.keys(files).map((path) => path.split("/"))) {
    if (!existsSync(join(folder, name))) symlinkSync(join("..data", name), join(folder, name));
  }
}

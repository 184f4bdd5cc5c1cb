/* Removes the conditions and fields that only we write, since Contour would leave them in status for ever. */
import pLimit from "p-limit";
import { fieldsOf, itemsOf, type ResourceType, readMeta, resources, textOf } from "../../api/index.ts";
import { hasStatus, type KubeClient, list, pathOf } from "../../kube/index.ts";
import { readObserved } from "../observed.ts";
import { ADDED_FIELDS, CONDITION_TYPES } from "./status.ts";

export interface HandBackOptions {
  /** Empty for all of them. */
  readonly namespaces: readonly string[];
  readonly isDryRun: boolean;
}

/** `Valid` is Contour's too, and stays for it to rewrite. */
const OURS_ALONE = CONDITION_TYPES.filter((type) => type !== "Valid");

/** Returns the kind and name of each object whose status had something of ours. */
export async function handBack(
  client: KubeClient,
  { namespaces, isDryRun }: HandBackOptions,
): Promise<string[]> {
  const limit = pLimit(8);
  const stripped: string[] = [];
  for (const type of [resources.httpProxy, resources.extensionService]) {
    const lists = await Promise.all(
      (namespaces.length > 0 ? namespaces : [undefined]).map((namespace) => listOf(client, type, namespace)),
    );
    const marked = lists.flat().filter(patchFor);
    if (!isDryRun) await Promise.all(marked.map((raw) => limit(() => strip(client, type, raw))));
    stripped.push(...marked.map(readMeta).map(({ namespace, name }) => `${type.kind} ${namespace}/${name}`));
  }
  return stripped;
}

async function listOf(
  client: KubeClient,
  type: ResourceType,
  namespace: string | undefined,
): Promise<readonly unknown[]> {
  const items: unknown[] = [];
  await list(client, { path: pathOf(type, namespace) }, (raw) => items.push(raw)).catch((cause) => {
    if (!hasStatus(cause, 404)) throw cause;
  });
  return items;
}

function patchFor(raw: unknown): object | undefined {
  const { status, resourceVersion } = readObserved(raw);
  const conditions = itemsOf(status.conditions);
  const kept = conditions.filter((condition) => !OURS_ALONE.includes(textOf(fieldsOf(condition).type) ?? ""));
  // An observedGeneration of -1 is the CRD's default, and was not written by us.
  const added = ADDED_FIELDS.filter((field) => status[field] !== undefined && status[field] !== -1);
  if (kept.length === conditions.length && added.length === 0) return undefined;
  return {
    metadata: { resourceVersion },
    status: { conditions: kept, ...Object.fromEntries(added.map((field) => [field, null])) },
  };
}

async function strip(client: KubeClient, type: ResourceType, raw: unknown): Promise<void> {
  const body = patchFor(raw);
  if (!body) return;
  const { namespace, name } = readMeta(raw);
  const path = pathOf(type, namespace, name);
  try {
    await client.call({ method: "PATCH", path: `${path}/status`, body });
  } catch (cause) {
    if (!hasStatus(cause, 404, 409)) throw cause;
    await strip(client, type, await client.get(path));
  }
}

/*
 * Who may include another namespace's HTTPProxy. A child has no access controls but its root's and its routes',
 * so an include serves its backends without those of the host for which it was written.
 */
import { limitsIn } from "../../config/index.ts";
import type { Graph, Reader, Table } from "../../incremental/index.ts";
import { quote } from "../../model/index.ts";
import type { Dependencies } from "../context.ts";
import { deniedBy } from "../limits.ts";
import type { CompiledProxy } from "./compile.ts";

/** Returns why objects of the namespace may not include the child, or undefined if they may. */
export type IncludeRefusal = (read: Reader, namespace: string, child: CompiledProxy) => string | undefined;

const REMEDY = "its owner can attach it with virtualhost.from instead";

export function defineIncludeRefusal(
  graph: Graph,
  proxies: Table<CompiledProxy>,
  { ownership, settings }: Dependencies,
): IncludeRefusal {
  const ownIncluders = graph.group(proxies, ({ includes, tcpProxy, key, ref }) =>
    [...includes, ...(tcpProxy?.include ? [tcpProxy.include] : [])]
      .filter(({ target }) => target.startsWith(`${ref.namespace}/`))
      .map(({ target }) => [target, key] as const),
  );

  // Another namespace's include is not followed: anyone could write one, and so keep the child from its rightful parent.
  function* chosenHosts(read: Reader, child: CompiledProxy): Generator<string> {
    const keys = new Set([child.key]);
    for (const key of keys) {
      const proxy = read(proxies, key);
      if (proxy?.root?.claim) yield proxy.root.claim;
      if (!proxy || proxy.root) continue;
      for (const { parent } of proxy.parents) keys.add(parent);
      for (const includer of read(ownIncluders, key) ?? []) keys.add(includer);
    }
  }

  return (read, namespace, child) => {
    if (child.ref.namespace === namespace) return undefined;
    const name = (): string => `HTTPProxy ${quote(child.key)}`;
    if (!limitsIn(settings.routing.limits, namespace).features.crossNamespaceInclude)
      return `${name()} is in another namespace, which ${deniedBy("crossNamespaceInclude")}; ${REMEDY}`;
    if (child.parents.length === 0 && !read(ownIncluders, child.key)) return undefined;
    for (const host of chosenHosts(read, child)) {
      if (ownership.isGranted(read, host) && ownership.refusal(read, namespace, host))
        return `${name()} is part of a host that is not granted to namespace ${namespace}; ${REMEDY}`;
    }
    return undefined;
  };
}

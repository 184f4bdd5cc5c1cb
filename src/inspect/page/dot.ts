import { type Backend, backendsOf, describeMatch, formatPath, type Verdict } from "../../model/index.ts";
import { describeAction, describeUpstream } from "../describe.ts";
import { nameOf } from "../finding.ts";
import { escapeControls } from "../terminal.ts";
import { describeHost, hostsIn, takesTraffic, type View } from "../view.ts";
import { type Branch, nodesOf, nodesUnder, outline, verdictOf } from "./outline.ts";

const FILLS: Readonly<Record<Verdict, string>> = {
  serving: "palegreen",
  degraded: "khaki",
  held: "lightcoral",
  dropped: "lightgray",
};

/** The whole tree, for Graphviz. */
export function asDot(view: View): string {
  const drawing = new Drawing();
  for (const [, host] of hostsIn(view, takesTraffic)) {
    const id = drawing.node([describeHost(host, view)], verdictOf(nodesOf(host)));
    for (const node of [host.https, host.l4]) {
      if (!node) continue;
      const part = drawing.node([node === host.https ? "HTTPS" : "connections"], node.verdict, id);
      if ("backends" in node) drawing.backends(node.backends, part);
    }
    for (const root of outline(host)) drawing.branch(root, id);
  }
  return `digraph DAG {\nrankdir=LR\nnode [shape=box, style=filled]\n${drawing.lines.join("\n")}\n}\n`;
}

class Drawing {
  readonly lines: string[] = [];
  private readonly services = new Map<string, string>();

  node(label: readonly string[], verdict: Verdict | undefined, parent?: string): string {
    const id = `n${this.lines.length}`;
    const text = label
      .map((line) => escapeControls(line).replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;"))
      .join("\\n");
    this.lines.push(`${id} [label="${text}", fillcolor=${verdict ? FILLS[verdict] : "white"}]`);
    if (parent) this.lines.push(`${parent} -> ${id}`);
    return id;
  }

  branch(branch: Branch, parent: string): void {
    const id = this.node([nameOf(branch.member.object)], verdictOf(nodesUnder(branch)), parent);
    for (const { at, match, action, verdict } of branch.routes) {
      const backends = backendsOf(action);
      const answer = backends.length > 0 ? [] : [describeAction(action)];
      this.backends(backends, this.node([formatPath(at), describeMatch(match), ...answer], verdict, id));
    }
    for (const child of branch.children) this.branch(child, id);
  }

  backends(backends: readonly Backend[], parent: string): void {
    for (const { upstream, weight } of backends) {
      const name = describeUpstream(upstream);
      const id = this.services.get(name) ?? this.node([name], undefined);
      this.services.set(name, id);
      this.lines.push(`${parent} -> ${id}${backends.length > 1 ? ` [label="${weight}"]` : ""}`);
    }
  }
}

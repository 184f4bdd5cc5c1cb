/* One host, as nested lists. */
import {
  type Backend,
  backendsOf,
  describeMatch,
  formatPath,
  type Host,
  type Problem,
  type Route,
  type TreeNode,
  totalWeight,
  type Verdict,
} from "../../model/index.ts";
import { shorten } from "../../status/budget.ts";
import { accessControlsOf, describeAction, describeUpstream, percent } from "../describe.ts";
import { nameOf } from "../finding.ts";
import { describeOrigin, originsOf } from "../policy-sources.ts";
import type { View } from "../view.ts";
import { type Html, html } from "./html.ts";
import { type Branch, nodesOf, nodesUnder, outline, scoreOf, verdictOf } from "./outline.ts";
import type { Listed } from "./selection.ts";

const MAX_NODES = 200;
const MAX_PROBLEMS = 10;

export function hostTree({ name, host, nodes, isBroken }: Listed, view: View): Html {
  const shown = new Set(nodes.slice(0, MAX_NODES));
  const all = nodesOf(host);
  const { serving, total } = scoreOf(host);
  const { https, l4 } = host;
  const verdict = isBroken ? (serving > 0 ? "degraded" : "held") : "serving";
  const prunes = shown.size < all.length || host.members.length > MAX_NODES;
  const roots = outline(host, (node) => shown.has(node), prunes);
  return html`<details class="host ${verdict}" open>
<summary><h2>${name}</h2> ${total > 0 && html`<span class="score">${serving}/${total} serving</span>`}</summary>
<ul>${[
    https &&
      shown.has(https) &&
      html`<li>${head(https.verdict, "HTTPS", https.termination && `TLS ${https.termination.minimumVersion} or later`)}${problemList(https.problems)}</li>`,
    l4 &&
      shown.has(l4) &&
      html`<li>${head(l4.verdict, "Connections", nameOf(l4.member.object))}${backendList(l4.backends, view)}${problemList(l4.problems)}</li>`,
    roots.map((root) => branchItem(root, view, host)),
  ]}</ul>
${nodes.length > shown.size && html`<p>${nodes.length - shown.size} more are not shown. Search for a path, an object or a Service.</p>`}
</details>`;
}

/** The verdict is also written out, for readers who cannot distinguish the colours. */
function head(verdict: Verdict, title: string, detail: string | undefined): Html {
  return html`<span class="node ${verdict}"><b>${shorten(title)}</b> ${verdict !== "serving" && html`<i>${verdict}</i>`}</span> <small>${detail && shorten(detail)}</small>`;
}

function branchItem(branch: Branch, view: View, host: Host): Html {
  const { member, routes, policies, children } = branch;
  const include = member.parent && `${formatPath(member.parent.at)}: ${describeMatch(member.inherited)}`;
  const policyItem = ({ verdict, at, problems }: TreeNode): Html =>
    html`<li>${head(verdict, formatPath(at), undefined)}${problemList(problems)}</li>`;
  const routeItem = (route: Route): Html => {
    const { verdict, match, at, action, problems } = route;
    const backends = backendsOf(action);
    const answer =
      verdict !== "dropped" &&
      (backends.length > 0 ? backendList(backends, view) : html` → <code>${describeAction(action)}</code>`);
    return html`<li>${head(verdict, describeMatch(match), formatPath(at))}${answer}${accessControlsOf(route, host).map((text) => html`<p class="access-control">Access control: ${shorten(text)}</p>`)}${originsOf(route).map((origin) => html`<p class="route-policy">${shorten(describeOrigin(origin))}</p>`)}${problemList(problems)}</li>`;
  };
  return html`<li>${head(verdictOf(nodesUnder(branch)), nameOf(member.object), include)}
${member.fallBackFaults && html`<p class="warning">Falls back to generation ${member.generation}.</p>${problemList(member.fallBackFaults)}`}
<ul>${policies.map(policyItem)}${routes.map(routeItem)}${children.map((child) => branchItem(child, view, host))}</ul></li>`;
}

function backendList(backends: readonly Backend[], view: View): Html {
  const total = totalWeight(backends);
  const items = backends.map(({ upstream, weight }) => {
    const lacksEndpoints = view.hasEndpoints(upstream) === false;
    return html` <span class="node backend ${lacksEndpoints ? "held" : "serving"}">${describeUpstream(upstream)}${backends.length > 1 && ` ${percent(weight / total)}`}${lacksEndpoints && html` <i>no endpoints</i>`}</span>`;
  });
  return html`${items.length > 0 && " →"}${items}`;
}

export function problemList(problems: readonly Problem[]): Html {
  const items = problems
    .slice(0, MAX_PROBLEMS)
    .map(
      ({ severity, at, message, code }) =>
        html`<p class="${severity}"><code>${formatPath(at)}</code> ${shorten(message)} <small>${code}</small></p>`,
    );
  return html`${items}${problems.length > MAX_PROBLEMS && html`<p>and ${problems.length - MAX_PROBLEMS} more</p>`}`;
}

import { type Link, percent } from "../describe.ts";
import { describeOrigin } from "../policy-sources.ts";
import type { Answer } from "./action.ts";
import type { Explanation } from "./index.ts";

/** Labelled groups of lines, for a terminal or a page. */
export function sectionsOf(explanation: Explanation): [label: string, lines: string[]][] {
  const { answers, host, gateway, timeouts = {} } = explanation;
  const limits = Object.entries(timeouts).flatMap(([name, value]) => (value ? `${name} ${value}` : []));
  const sections: Record<string, readonly (string | undefined)[] | undefined> = {
    Answer: answers.map(
      (answer) => `${describeAnswer(answer)}${answers.length > 1 ? `  (${percent(answer.share)})` : ""}`,
    ),
    Because: [explanation.reason],
    Installation: [explanation.installation],
    Host: [host && `${host}${gateway ? `, on Gateway ${gateway}` : ""}`],
    Chain: explanation.chain.map(describeLink),
    Problems: explanation.route?.problems,
    "Access control": explanation.guards,
    Policies: explanation.policies,
    RoutePolicies: explanation.routePolicies?.map(describeOrigin),
    Timeouts: [limits.join(", ")],
    "Near misses": explanation.nearMisses.map(
      ({ object, field, match, why }) => `${[object, field, `(${match})`].filter(Boolean).join(" ")}: ${why}`,
    ),
    "Also on": explanation.alsoServedBy,
  };
  return Object.entries(sections)
    .map(([label, lines = []]): [string, string[]] => [label, lines.flatMap((line) => line || [])])
    .filter(([, lines]) => lines.length > 0);
}

function describeLink({ object, field, match }: Link): string {
  return `${object} ${field}${match ? `: ${match}` : ""}`;
}

function describeAnswer({ status, location, backend }: Answer): string {
  if (!backend) return status ? `${status}${location ? ` to ${location}` : ""}` : "the connection is closed";
  const { namespace, service, port, path, tls, hasEndpoints } = backend;
  const target = `Service ${namespace}/${service}${port ? `:${port}` : ""}`;
  if (hasEndpoints === false)
    return `${status ?? "the connection is closed"}, since ${target} has no ready endpoint`;
  return `${target}${tls ? " over TLS" : ""}${path ? `, as ${path}` : ""}`;
}

export function isSuccess({ answers }: Explanation): boolean {
  return answers.every(({ status, backend }) =>
    status ? status < 400 : backend && backend.hasEndpoints !== false,
  );
}

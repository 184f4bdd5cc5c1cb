import { Metrics } from "../../src/telemetry/index.ts";
import { code, type Page, page, table } from "./markdown.ts";

export function metricsPage(): Page {
  const metrics = new Metrics().registry.getMetricsAsArray().toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const rows = metrics.map((metric) => [
    code(metric.name),
    String(metric.type),
    Reflect.get(metric, "labelNames").map(code).join(", "),
    metric.help,
  ]);
  const body = `
# Metrics

The controller serves these at \`/metrics\`, together with Node's usual \`process_*\` and \`nodejs_*\`.
Those that start with \`contour_\` have the names and labels that Contour gives them.
[Monitoring](../platform-teams/monitoring.md) says how to scrape them, and covers Envoy's own metrics.

${table(["Metric", "Type", "Labels", "Meaning"], rows)}`;
  // The library refuses an empty help text, so this asks for a sentence.
  return page(
    "metrics.md",
    body,
    metrics.flatMap(({ name, help }) => (help.endsWith(".") ? [] : name)),
  );
}

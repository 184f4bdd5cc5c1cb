import { stringify } from "yaml";
import { type Colour, escapeControls, type Paint } from "../../terminal.ts";
import type { NginxAudit } from "./index.ts";
import type { IngressVerdict } from "./verdicts.ts";

const COLOURS: Readonly<Record<IngressVerdict["verdict"], Colour>> = {
  same: "green",
  different: "yellow",
  refused: "red",
};

export function printAudit(audit: NginxAudit, paint: Paint): string[] {
  const { controller, classes, ingresses, differences, isAssumed } = audit;
  const counts = Object.keys(COLOURS).map(
    (name) => `${ingresses.filter(({ verdict }) => verdict === name).length} ${name}`,
  );
  const subject = controller ?? `class ${classes.join(", ")}`;
  const basis = isAssumed ? "the configuration below" : "the configuration that you gave";
  const entry = (verdict: IngressVerdict["verdict"], name: string, reasons: readonly string[]): string[] => [
    `  ${paint(COLOURS[verdict], verdict.padEnd(9))} ${escapeControls(name)}`,
    ...reasons.map((reason) => `            ${escapeControls(reason)}`),
  ];
  return [
    "",
    paint("bold", escapeControls(`ingress-nginx (${subject}), under ${basis}: ${counts.join(", ")}`)),
    ...(differences.length > 0
      ? entry("different", "its settings, whatever an Ingress's own verdict", differences)
      : []),
    ...ingresses.flatMap(({ object, verdict, reasons }) => entry(verdict, object, reasons)),
    "",
    paint("bold", "The configuration that it needs, which goes under `config` in the chart's values:"),
    ...configurationOf(audit).map(escapeControls),
  ];
}

function configurationOf({ controller, configuration, servicePorts }: NginxAudit): string[] {
  const comments = [
    !controller &&
      "Its Deployment was not found, so add the ConfigMaps and the certificate that its flags name.",
    "limits" in configuration &&
      "Tenants wrote these URLs, and Envoy would fetch them. Keep only those that you trust.",
    ...Object.entries(servicePorts).map(
      ([key, ports]) =>
        ports.length > 0 && `Also set the chart's value envoy.service.${key} to [${ports.join(", ")}].`,
    ),
  ];
  return [
    ...comments.flatMap((comment) => (comment ? `# ${comment}` : [])),
    ...stringify(configuration).split("\n"),
  ];
}

import { configKeys } from "../../src/config/keys.ts";
import { code, type Page, page, table } from "./markdown.ts";

const TIMEOUTS = `
                               client          Envoy          backend
max-connection-duration  ┌        │── connects ──▶│               │
request-timeout          │ ┌      │── headers ───▶│               │
                         │ │      │               │─ key set      │      remoteJWKS.timeout
                         │ │      │               │─ check        │      authorization.responseTimeout
connect-timeout          │ │      │               │── connects ──▶│
                         │ └      │── last byte ─▶│── request ───▶│ ┐ ┐  retryPolicy.perTryTimeout
                         │        │               │◀── 503 ───────│ │ ┘
                         │        │               │── again ─────▶│ │    timeoutPolicy.response
stream-idle-timeout      │ (any silence of this request)          │ │    timeoutPolicy.idle
                         │        │◀─ last byte ──│◀── answer ────│ ┘
connection-idle-timeout  │ (no request)           │  (no request) │      timeoutPolicy.idleConnection
connection-shutdown-     └ ┌      │◀─ GOAWAY ─────│               │
  grace-period             └      │◀─ GOAWAY ─────│               │
delayed-close-timeout             │◀─ closes ─────│               │`.slice(1);

export function configurationPage(): Page {
  const keys = configKeys();
  const rows = keys.map(({ name, shownDefault, description, advice }) => [
    code(name),
    shownDefault,
    description,
    advice,
  ]);
  const body = `
# Configuration

The controller reads one YAML file when it starts, the one that \`bulkhead serve --config-path FILE\` names. With the chart, write its keys under the value \`config\`.
Where [a flag](commands.md#bulkhead-serve) sets the same thing, the flag wins.

A mistake in the file, such as an unknown key, stops the controller from starting, and the error names the line.
Write durations like \`30s\` or \`1m30s\`. A timeout may also be \`infinity\`.

## The file

A dot in a key stands for one level of nesting.

${table(["Key", "Default", "Meaning", "Why, and what else to choose"], rows)}

## Where each timeout applies

The names on the left are keys under \`timeouts\`. The names on the right are fields of an HTTPProxy, which \`limits.timeouts\` can bound.

\`\`\`text
${TIMEOUTS}
\`\`\`

## ContourConfiguration

With \`--contour-config-name NAME\`, the controller reads that object from its own namespace in place of the file. It reads it once, when it starts, and a flag still wins.
[Its fields](api/contourconfiguration.md) each name the key or the flag that they stand for.

## Environment

The controller keeps its Leases in its own namespace. It takes that from the first of these that is set: \`POD_NAMESPACE\`, \`CONTOUR_NAMESPACE\`, the kubeconfig's context, and \`default\`.
Other replicas reach this one at \`POD_IP\`, or at \`--xds-address\` if that is not set.`;
  return page(
    "configuration.md",
    body,
    keys.flatMap(({ name, description }) => (description ? [] : name)),
  );
}

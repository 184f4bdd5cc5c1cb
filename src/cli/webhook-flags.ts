import { InvalidArgumentError } from "commander";
import { defaultSettings, WEBHOOK_MODES, type WebhookSettings } from "../config/index.ts";
import { UserError } from "../telemetry/errors.ts";
import {
  type CertgenFlags,
  certgenSettings,
  choice,
  type FlagsOf,
  flag,
  host,
  objectName,
  port,
  text,
} from "./flags.ts";

function origin(written: string): string {
  const url = URL.canParse(written) ? new URL(written) : undefined;
  if (url?.protocol === "https:" && url.href === `${url.origin}/`) return url.origin;
  throw new InvalidArgumentError("It must be https://HOST or https://HOST:PORT, with no path.");
}

export const webhookOptions = [
  choice(
    "--webhook <mode>",
    "Runs the admission webhook. With `warn`, `kubectl apply` prints an object's faults. With `refuse`, a write that adds an error fails too.",
    ["off", ...WEBHOOK_MODES],
    "off",
  ),
  flag(
    "--webhook-address <host>",
    "The address that the webhook listens on.",
    host,
    defaultSettings.xds.address,
  ),
  flag("--webhook-port <port>", "The port that the webhook listens on.", port, 9443),
  flag(
    "--webhook-service <name>",
    "The Service in Bulkhead's own namespace whose port 443 leads to the webhook.",
    objectName,
    "bulkhead-webhook",
  ),
  flag(
    "--webhook-url <url>",
    "Where the API server finds the webhook if not through that Service, such as `https://10.0.0.5:9443`.",
    origin,
  ),
  flag(
    "--webhook-cert-dir <path>",
    "A folder with the webhook's `tls.crt`, `tls.key` and `ca.crt`. Without it, Bulkhead makes and renews a certificate itself.",
    text,
  ),
];

type WebhookFlags = FlagsOf<typeof webhookOptions> & CertgenFlags;

export function webhookSettings(flags: WebhookFlags, isShadow: boolean): WebhookSettings | undefined {
  if (flags.webhook === "off") return undefined;
  if (isShadow)
    throw new UserError("--webhook must register itself with the cluster, so it cannot go with --shadow");
  return {
    mode: flags.webhook,
    address: flags.webhookAddress,
    port: flags.webhookPort,
    service: flags.webhookService,
    url: flags.webhookUrl,
    certDir: flags.webhookCertDir,
    lifetime: certgenSettings(flags).lifetime,
  };
}

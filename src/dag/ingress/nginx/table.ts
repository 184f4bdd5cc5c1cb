/* The one table of ingress-nginx's annotations. The manual's is generated from it. */
import type { Annotations, ObjectMeta } from "../../../api/index.ts";
import { authUrl } from "./families/auth-url.ts";
import { backends } from "./families/backends.ts";
import { balancing } from "./families/balancing.ts";
import { basicAuth } from "./families/basic-auth.ts";
import { bodySize } from "./families/body-size.ts";
import { buffers } from "./families/buffers.ts";
import { canaries } from "./families/canaries.ts";
import { clientCertificates } from "./families/client-certificates.ts";
import { configMapAccess, configMapHeaders } from "./families/config-map.ts";
import { cors } from "./families/cors.ts";
import { customHeaders } from "./families/custom-headers.ts";
import { defaults } from "./families/defaults.ts";
import { errorPages } from "./families/error-pages.ts";
import { hosts } from "./families/hosts.ts";
import { mirrors } from "./families/mirrors.ts";
import { modules } from "./families/modules.ts";
import { observability } from "./families/observability.ts";
import { rateLimits } from "./families/rate-limits.ts";
import { httpsRedirect, redirects } from "./families/redirects.ts";
import { responseRewrites } from "./families/response-rewrites.ts";
import { rewrites } from "./families/rewrites.ts";
import { satisfy } from "./families/satisfy.ts";
import { snippets } from "./families/snippets.ts";
import { sourceRanges } from "./families/source-ranges.ts";
import { timeouts } from "./families/timeouts.ts";
import { type Family, NGINX_PREFIX, type Row } from "./family.ts";
import { AnnotationReader } from "./reader.ts";

/** In the order in which they edit a route. Those that answer a request themselves come last. */
export const FAMILIES: readonly Family[] = [
  defaults,
  configMapHeaders,
  httpsRedirect,
  buffers,
  modules,
  bodySize,
  timeouts,
  backends,
  balancing,
  rateLimits,
  sourceRanges,
  basicAuth,
  authUrl,
  clientCertificates,
  mirrors,
  responseRewrites,
  observability,
  errorPages,
  hosts,
  canaries,
  rewrites,
  customHeaders,
  satisfy,
  cors,
  snippets,
  redirects,
  configMapAccess,
];

export const ROWS: ReadonlyMap<string, Row> = new Map(FAMILIES.flatMap(({ rows }) => Object.entries(rows)));

const BY_KEY = new Map(
  [...ROWS].flatMap(([name, row]) =>
    [name, row.alias ?? name].map((spelling) => [NGINX_PREFIX + spelling, [name, row] as const] as const),
  ),
);

/** Takes an annotation's whole name, or that of its alias. */
export function rowOf(key: string): readonly [name: string, Row] | undefined {
  return BY_KEY.get(key);
}

export function readerOf(
  annotations: Annotations,
  defaults?: Readonly<Record<string, string>>,
): AnnotationReader {
  return new AnnotationReader(annotations, ROWS, defaults);
}

/** The Secrets and ConfigMaps that an Ingress's annotations name. */
export function referencesOf({ annotations, namespace }: ObjectMeta): string[] {
  if (!Object.keys(annotations).some((key) => key.startsWith(NGINX_PREFIX))) return [];
  const reader = readerOf(annotations);
  return FAMILIES.flatMap(({ references }) => references?.(reader, namespace) ?? []).flatMap(
    (key) => key || [],
  );
}

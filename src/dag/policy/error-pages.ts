import { objectKey, type PolicyFields } from "../../api/index.ts";
import type { BackendPage, ErrorPage, PolicyKey, Route, TextPage } from "../../model/index.ts";
import { backendsOf, isWorking, needsScript, quote, upstreamsOfPages } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { bytesOf, SIZE_OF_SCRIPT } from "../hosts/size.ts";
import { readConfigMapEntries } from "../refs/config-maps.ts";
import { resolveServer } from "../refs/servers.ts";
import type { PolicyDescriptor } from "./descriptor.ts";

type PageSpec = NonNullable<PolicyFields["errorPages"]>[number];

const INVALID = "RouteError/ErrorPageNotValid";
/** Each route has a copy. */
const MAX_PAGE_BYTES = 32 * 1024;

export const errorPages: PolicyDescriptor<readonly ErrorPage[]> = {
  name: "error pages",
  fields: ["errorPages"],
  controlsAccess: false,
  describe: (pages) => pages.map(describePage).join("; "),
  readRoutePolicy({ errorPages: specs = [] }, context, findings) {
    const seen = new Set<number>();
    return specs.flatMap(
      (spec, index) => readPage(spec, seen, context, findings.at("errorPages", index)) ?? [],
    );
  },
  combine(outer, inner) {
    const taken = inner.flatMap(({ statusCodes }) => statusCodes);
    const rest = outer.map(({ source, statusCodes }) => ({
      source,
      statusCodes: statusCodes.filter((code) => !taken.includes(code)),
    }));
    return [...inner, ...rest.filter(({ statusCodes }) => statusCodes.length > 0)];
  },
  applyTo: (route, pages) => ({ ...route, policy: { ...route.policy, errorPages: pagesFor(route, pages) } }),
  upstreams: upstreamsOfPages,
  configMaps: ({ errorPages: specs = [] }) => specs.map(({ configMap }) => configMap?.name),
};

function describePage({ statusCodes, source }: ErrorPage): string {
  const from = source.kind === "text" ? "a ConfigMap" : `Service ${source.upstream.service}`;
  return `${statusCodes.join(", ")} gets a page from ${from}`;
}

/** The pages of a route as it was before its access controls could hold it, so that none shows what those refuse. */
function pagesFor(route: Route, pages: readonly ErrorPage[], isHeld = false): readonly ErrorPage[] {
  const isProtected = route.requirements.some(({ limitsClients }) => limitsClients);
  if (!isProtected && !isHeld) return pages;
  const backends = route.split?.written ?? backendsOf(route.action);
  // The backends of a route that does not work are not known.
  const mayBeProtected = ({ upstream: page }: BackendPage): boolean =>
    !isWorking(route) ||
    backends.some(
      ({ upstream }) => upstream.namespace === page.namespace && upstream.service === page.service,
    );
  return pages.map(({ statusCodes, source }) => ({
    statusCodes,
    source:
      source.kind === "text"
        ? source
        : { ...source, onRefusal: isProtected && mayBeProtected(source) ? "none" : "fixed" },
  }));
}

/** Takes the route as for `pagesFor`, and its merged settings. */
export function pagesWhileHeld(
  route: Route,
  settings: readonly { readonly key: PolicyKey; readonly setting: unknown }[],
): readonly ErrorPage[] | undefined {
  const pages = settings.find(({ key }) => key === "errorPages")?.setting;
  const isTooLarge = route.problems.some(({ code }) => code === "SpecError/TooLarge");
  return Array.isArray(pages) && !isTooLarge ? pagesFor(route, pages, true) : undefined;
}

function readPage(
  spec: PageSpec,
  seen: Set<number>,
  context: Context,
  findings: Findings,
): ErrorPage | undefined {
  const statusCodes = [...new Set(spec.statusCodes)];
  for (const code of statusCodes) {
    if (code < 400 || code > 599)
      findings.at("statusCodes").error(INVALID, `${code} is not an error's status`);
    if (seen.has(code)) findings.at("statusCodes").error(INVALID, `an earlier page has ${code}`);
    seen.add(code);
  }
  const source = readSource(spec, context, findings);
  return source && { statusCodes, source };
}

function readSource(
  { configMap, service }: PageSpec,
  context: Context,
  findings: Findings,
): ErrorPage["source"] | undefined {
  if (configMap && !service) return readTextPage(configMap, context, findings.at("configMap"));
  if (!service || configMap) return findings.error(INVALID, "needs exactly one of configMap and service");
  const { name, port, path = "/" } = service;
  if (!/^\/[!"$-~]*$/.test(path))
    findings.at("service", "path").error(INVALID, "must start with /, and have only a URL's characters");
  const server = resolveServer({ service: { name, port } }, { urls: "listed" }, context, findings);
  return server && { kind: "backend", upstream: server.upstream, authority: server.authority, path };
}

function readTextPage(
  { name, key, contentType = "text/html; charset=utf-8" }: NonNullable<PageSpec["configMap"]>,
  context: Context,
  findings: Findings,
): TextPage | undefined {
  if (!/^[!-~]+\/[ -~]+$/.test(contentType))
    findings.at("contentType").error(INVALID, `${quote(contentType)} is not a media type`);
  const found = readConfigMapEntries(objectKey(context.namespace, name), context);
  const missing = "RouteError/ErrorPageNotFound";
  if ("fault" in found) return findings.at("name").error(missing, `ConfigMap ${quote(name)} ${found.fault}`);
  const body = found.isAssumed ? "assumed" : found.entries.get(key);
  if (!body)
    return findings
      .at("key")
      .error(missing, `ConfigMap ${quote(name)} has no text under ${quote(key)} in its data`);
  const bytes = Buffer.byteLength(body);
  if (bytes > MAX_PAGE_BYTES)
    return findings
      .at("key")
      .error(
        INVALID,
        `the page has ${bytes} bytes, and ${MAX_PAGE_BYTES} is the most; serve it from a Service`,
      );
  return { kind: "text", body, contentType };
}

/** For the size limit: what a route's script adds. It spells each byte of a page with up to four. */
export function sizeOfPageScript(pages: readonly ErrorPage[] = []): number {
  return needsScript(pages) ? SIZE_OF_SCRIPT + 3 * bytesOf(pages) : 0;
}

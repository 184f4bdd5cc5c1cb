/* The names that `server-alias` and `from-to-www-redirect` add. HostGrants decide on them as on any that a rule names. */
import type { Ingress } from "../../../api/index.ts";
import {
  ANY_HOST,
  everyRequest,
  isWildcard,
  type Member,
  NO_POLICY,
  quote,
  type Route,
} from "../../../model/index.ts";
import { Findings } from "../../findings.ts";
import { isHostName } from "../../text.ts";
import { aliasesIn } from "./families/hosts.ts";
import type { Location, NginxContext } from "./family.ts";
import { hostsOf } from "./locations.ts";
import type { AnnotationReader } from "./reader.ts";
import type { ServerOf } from "./servers.ts";

/** Each by the added name, with the Ingress's host that it stands for. */
export interface OtherNames {
  readonly aliases: ReadonlyMap<string, string>;
  readonly redirected: ReadonlyMap<string, string>;
}

function withOrWithoutWww(host: string): string[] {
  const name = host.startsWith("www.") ? host.slice("www.".length) : `www.${host}`;
  return !isWildcard(host) && isHostName(name) ? [name] : [];
}

/** All that the Ingress's own annotations ask for, whether or not it gets them. */
export function namesAskedFor(ingress: Ingress, annotations: AnnotationReader): string[] {
  const redirects = annotations.flag("from-to-www-redirect");
  return [...aliasesIn(annotations), ...(redirects ? hostsOf(ingress).flatMap(withOrWithoutWww) : [])];
}

/** A name that an Ingress has a rule for is left to that Ingress. */
export function otherNamesOf(
  ingress: Ingress,
  annotations: AnnotationReader,
  { read, namespace }: NginxContext,
  serverOf: ServerOf,
): OtherNames {
  const hosts = hostsOf(ingress).filter((host) => host !== ANY_HOST);
  const [aliases, redirected] = [new Map<string, string>(), new Map<string, string>()];
  const isWritten = (name: string): boolean =>
    hosts.includes(name) || serverOf(read, namespace, name).oldest !== undefined;
  const own = aliasesIn(annotations);
  for (const host of hosts) {
    const server = serverOf(read, namespace, host);
    for (const name of server.aliases.filter((one) => !aliases.has(one) && !isWritten(one)))
      aliases.set(name, host);
    if (own.length > 0 && server.hasPathsElsewhere)
      annotations.differs(
        "server-alias",
        `does not serve the paths that other namespaces have on ${quote(host)}`,
      );
  }
  for (const name of own.filter((one) => !aliases.has(one) && !hosts.includes(one))) {
    const why = isWritten(name) ? "an Ingress has a rule for it" : "an older Ingress has the host's aliases";
    annotations.reject("server-alias", `${quote(name)} cannot be an alias, since ${why}`);
  }
  if (annotations.flag("from-to-www-redirect"))
    for (const host of hosts)
      for (const name of withOrWithoutWww(host).filter((one) => !aliases.has(one) && !isWritten(one)))
        redirected.set(name, host);
  return { aliases, redirected };
}

/** An alias has each path of its host. */
export function withAliases(locations: readonly Location[], aliases: OtherNames["aliases"]): Location[] {
  const copies = [...aliases].flatMap(([alias, host]) =>
    locations
      .filter((location) => location.host === host)
      .map((location) => ({ ...location, host: alias, findings: new Findings(location.findings.path) })),
  );
  return [...locations, ...copies];
}

/** Like a host's hidden `/`, it gives way to every written path, such as an ACME challenge's. */
export function redirectTo(host: string, member: Member, { config }: NginxContext): Route {
  return {
    member,
    at: ["spec", "rules"],
    verdict: "serving",
    problems: [],
    match: everyRequest,
    action: {
      kind: "redirect",
      status: config.redirectCode,
      scheme: undefined,
      host,
      port: undefined,
      stripsSlash: true,
    },
    requirements: [],
    policy: NO_POLICY,
    permitInsecure: true,
    isWidened: true,
    isAlias: false,
  };
}

/*
 * nginx has one server for each host, and some of what an Ingress asks for holds for all of that server. These facts
 * are gathered before any Ingress is compiled, so an edit that changes none of them compiles one Ingress.
 */
import type { Ingress, ObjectMeta } from "../../../api/index.ts";
import type { Graph, Reader, Source } from "../../../incremental/index.ts";
import {
  ANY_HOST,
  broaderNames,
  compareText,
  isWildcard,
  type ObjectId,
  objectId,
} from "../../../model/index.ts";
import type { Dependencies } from "../../context.ts";
import { byAge, oldest } from "../../hosts/age.ts";
import { isForIngressNginx } from "../../inputs/classes.ts";
import { aliasesIn } from "./families/hosts.ts";
import { asksForRegex } from "./families/rewrites.ts";
import { hostsOf, isSolver } from "./locations.ts";
import { readerOf } from "./table.ts";

/** A host, as the Ingresses of one namespace see it. */
export interface Server {
  /** The Ingress that has the host's hidden `/`. */
  readonly oldest: ObjectId | undefined;
  /** One of the namespace's Ingresses turns its paths into regexes. */
  readonly isRegex: boolean;
  /** One of another namespace would, in ingress-nginx. */
  readonly isRegexElsewhere: boolean;
  /** It has a `tls` block of this namespace, or of an Ingress that was there first. */
  readonly hasTls: boolean;
  /** Only a younger Ingress of another namespace has one, and that cannot redirect these paths. */
  readonly hasTlsElsewhere: boolean;
  /** Another namespace has the path `/`. */
  readonly isRootElsewhere: boolean;
  /** The `server-snippet` of the namespace's oldest Ingress that has one. */
  readonly snippet: string | undefined;
  readonly isSnippetElsewhere: boolean;
  /** The namespace's paths, if a snippet of its has a rewrite that may lead from one to another. */
  readonly paths: readonly string[];
  /** Those of the namespace's oldest Ingress that has any. */
  readonly aliases: readonly string[];
  /** It has aliases, and another namespace has paths that they do not get. */
  readonly hasPathsElsewhere: boolean;
}

export type ServerOf = (read: Reader, namespace: string, host: string) => Server;

/** What one Ingress says about one host. */
interface Claim {
  readonly object: ObjectId;
  readonly namespace: string;
  readonly age: string;
  /** It only adds to what other Ingresses serve, so it gets no hidden `/`. */
  readonly isSecondary: boolean;
  readonly isRegex: boolean;
  readonly hasTls: boolean;
  readonly hasRoot: boolean;
  readonly paths: readonly string[];
  readonly hasRewrite: boolean;
  readonly snippet: string | undefined;
  readonly aliases: readonly string[];
}

/** The claims of one host, summed up. */
interface Summary {
  readonly oldest: ObjectId | undefined;
  readonly firstTls: string | undefined;
  /** By namespace. */
  readonly since: ReadonlyMap<string, string>;
  readonly aliases: ReadonlyMap<string, readonly string[]>;
  readonly regex: ReadonlySet<string>;
  readonly tls: ReadonlySet<string>;
  readonly root: ReadonlySet<string>;
  readonly paths: ReadonlyMap<string, readonly string[]>;
  readonly snippets: ReadonlyMap<string, string | undefined>;
}

const NOTHING = summaryOf([]);

export function defineServers(graph: Graph, { inputs, settings, ownership }: Dependencies): ServerOf {
  if (settings.routing.ingressNginx.classes.length === 0) return () => serverIn("", NOTHING, NOTHING);
  // A canary adds no paths, and its other annotations are not read.
  const claims = graph.map(inputs.ingresses, (read, ingress) =>
    isForIngressNginx(ingress, settings) && !isCanary(ingress)
      ? hostsOf(ingress)
          .filter((host) => !ownership.refusal(read, ingress.metadata.namespace, host))
          .map((host) => [host, claimOf(ingress, host)] as const)
      : undefined,
  );
  const summaries: Source<Summary> = graph.map(
    graph.group(claims, (ofIngress) => ofIngress),
    (_read, ofHost) => summaryOf(ofHost),
  );
  const servers = graph.derive((read, key) => {
    const [namespace = "", host = ""] = key.split(" ");
    const [wildcard = ANY_HOST] = isWildcard(host) ? [] : broaderNames(host);
    const above = wildcard === ANY_HOST ? undefined : read(summaries, wildcard);
    return serverIn(namespace, read(summaries, host) ?? NOTHING, above ?? NOTHING);
  });
  return (read, namespace, host) => read(servers, `${namespace} ${host}`) ?? serverIn("", NOTHING, NOTHING);
}

export function isCanary({ metadata }: Ingress): boolean {
  return readerOf(metadata.annotations).flag("canary");
}

/** Of two Ingresses of the same second, ingress-nginx prefers the later name. This sorts that one first. */
export function laterNameFirst({ namespace, name }: ObjectMeta): string {
  const mirrored = [...`${namespace}/${name}`].map((letter) =>
    String.fromCharCode(0xa0 - letter.charCodeAt(0)),
  );
  return `${mirrored.join("")}~`;
}

function claimOf(ingress: Ingress, host: string): Claim {
  const { metadata, rules, tls } = ingress;
  const paths = rules.flatMap((rule) => ((rule.host ?? ANY_HOST) === host ? rule.paths : []));
  const annotations = readerOf(metadata.annotations);
  return {
    object: objectId("Ingress", metadata.namespace, metadata.name),
    namespace: metadata.namespace,
    age: `${metadata.creationTimestamp} ${laterNameFirst(metadata)}`,
    isSecondary: isSolver(ingress),
    isRegex: paths.some(({ path }) => asksForRegex(annotations, path)),
    snippet: annotations.written("server-snippet"),
    aliases: aliasesIn(annotations),
    paths: paths.map(({ path }) => path),
    hasRewrite: ["server-snippet", "configuration-snippet"].some((name) =>
      annotations.written(name)?.includes("rewrite"),
    ),
    hasTls: tls.length > 0 && host !== ANY_HOST,
    hasRoot: paths.some(({ path }) => /^\/(?![\w-])/.test(path) && !path.startsWith("/.well-known")),
  };
}

function summaryOf(claims: readonly Claim[]): Summary {
  const namespacesWith = (fact: "isRegex" | "hasTls" | "hasRoot" | "hasRewrite"): Set<string> =>
    new Set(claims.filter((claim) => claim[fact]).map(({ namespace }) => namespace));
  const since = new Map<string, string>();
  for (const { namespace, age } of claims)
    if (compareText(age, since.get(namespace) ?? age) <= 0) since.set(namespace, age);
  const paths = new Map(
    [...namespacesWith("hasRewrite")].map((namespace): [string, string[]] => [namespace, []]),
  );
  for (const claim of claims) paths.get(claim.namespace)?.push(...claim.paths);
  return {
    paths,
    oldest: oldest(claims.filter((claim) => !claim.isSecondary))?.object,
    firstTls: oldest(claims.filter(({ hasTls }) => hasTls))?.age,
    since,
    aliases: new Map(
      claims
        .filter(({ aliases }) => aliases.length > 0)
        .sort((a, b) => byAge(b, a))
        .map(({ namespace, aliases }) => [namespace, aliases]),
    ),
    regex: namespacesWith("isRegex"),
    tls: namespacesWith("hasTls"),
    root: namespacesWith("hasRoot"),
    snippets: new Map(
      claims
        .filter(({ snippet }) => snippet)
        .toSorted((a, b) => byAge(b, a))
        .map(({ namespace, snippet }) => [namespace, snippet]),
    ),
  };
}

function serverIn(namespace: string, host: Summary, wildcard: Summary): Server {
  const hasOther = (namespaces: Pick<ReadonlySet<string>, "size" | "has">): boolean =>
    namespaces.size > Number(namespaces.has(namespace));
  const since = host.since.get(namespace) ?? "";
  const hasTls = [host, wildcard].some(
    ({ tls, firstTls }) => tls.has(namespace) || (firstTls !== undefined && compareText(firstTls, since) < 0),
  );
  return {
    oldest: host.oldest,
    isRegex: host.regex.has(namespace),
    isRegexElsewhere: hasOther(host.regex),
    hasTls,
    hasTlsElsewhere: !hasTls && (hasOther(host.tls) || hasOther(wildcard.tls)),
    isRootElsewhere: hasOther(host.root),
    paths: host.paths.get(namespace)?.toSorted() ?? [],
    snippet: host.snippets.get(namespace),
    isSnippetElsewhere: hasOther(host.snippets),
    aliases: host.aliases.get(namespace) ?? [],
    hasPathsElsewhere: host.aliases.has(namespace) && host.since.size > 1,
  };
}

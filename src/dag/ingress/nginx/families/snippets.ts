import { quote, type Route } from "../../../../model/index.ts";
import { IGNORED } from "../../parser.ts";
import { mayControlAccess } from "../../unsupported.ts";
import { ACCESS_CONTROL, type Family, type Location, type NginxContext, rough } from "../family.ts";
import { type AnnotationReader, UNENFORCEABLE } from "../reader.ts";
import { asRoutes, type Branches, type Level, leadsIntoBranch, runDirectives } from "../snippets/routes.ts";
import { type Directive, parseSnippet, SnippetFault } from "../snippets/syntax.ts";

const [OF_LOCATION, OF_SERVER] = ["configuration-snippet", "server-snippet"];
const DIFFERENCE = "Only the common directives are served, and they are translated and not run.";

/** Each becomes a route on every path. */
const MOST_BRANCHES = 32;

export const snippets: Family = {
  rows: {
    [OF_LOCATION]: rough("See [Snippets](#snippets).", DIFFERENCE, ACCESS_CONTROL),
    [OF_SERVER]: rough("The same, for the paths that the namespace has on the host.", DIFFERENCE, {
      ...ACCESS_CONTROL,
      isHostWide: true,
    }),
  },
  parse(annotations, context) {
    if (!context.settings.routing.ingressNginx.allowSnippets) return reportForbidden(annotations);
    const parsed = new Map<string, readonly Directive[] | SnippetFault>();
    const run = (
      route: Route,
      text: string | undefined,
      level: Level,
      location: Location,
      reportAt?: string,
    ): Branches => {
      if (!text) return { branches: [], rest: route };
      const directives = parsed.get(text) ?? parseSnippet(text);
      parsed.set(text, directives);
      return runSnippet(route, directives, level, { location, context, annotations, reportAt });
    };
    const [ofLocation, ofServer] = [annotations.written(OF_LOCATION), annotations.written(OF_SERVER)];
    return {
      editRoute(route, location) {
        const { snippet, isSnippetElsewhere } = location.server;
        if (isSnippetElsewhere)
          annotations.differs(
            OF_SERVER,
            `is on an Ingress of another namespace for ${quote(location.host)}. In ingress-nginx it covers this one's paths too; here it does not`,
          );
        const inner = run(route, ofLocation, "location", location, OF_LOCATION);
        // The Ingress that has the host's snippet reports its faults, which close this one's paths too.
        const outerTexts = [...new Set([ofServer, snippet])];
        const whole = outerTexts.reduce(
          (soFar, text) =>
            around(soFar, (one) =>
              run(one, text, "server", location, text === ofServer ? OF_SERVER : undefined),
            ),
          inner,
        );
        const { findings } = location;
        if (whole.branches.length > MOST_BRANCHES)
          findings.error("SpecError/TooLarge", `its snippets have over ${MOST_BRANCHES} conditions`);
        else if (leadsIntoBranch(whole))
          findings.error(UNENFORCEABLE, "a snippet rewrites to a path that a snippet tests again");
        else return asRoutes(whole);
        return route;
      },
    };
  },
};

/** A server's directives run before a location's, and its settings hold for each of that location's branches. */
function around({ branches, rest }: Branches, runServer: (route: Route) => Branches): Branches {
  const outer = runServer(rest);
  if (outer.isFinal || branches.length > MOST_BRANCHES)
    return { ...outer, branches: outer.isFinal ? outer.branches : branches };
  const inner = branches.map((branch) => ({ ...branch, route: runServer(branch.route).rest }));
  const [answers, edits] = [true, false].map((isAnswer) =>
    outer.branches.filter(({ route }) => (route.action !== rest.action) === isAnswer),
  );
  return { branches: [...(answers ?? []), ...inner, ...(edits ?? [])], rest: outer.rest };
}

interface Use {
  readonly location: Location;
  readonly context: NginxContext;
  readonly annotations: AnnotationReader;
  /** The annotation that has the snippet, unless it is another Ingress's. */
  readonly reportAt: string | undefined;
}

function runSnippet(
  route: Route,
  directives: readonly Directive[] | SnippetFault,
  level: Level,
  use: Use,
): Branches {
  const { location, context, annotations, reportAt } = use;
  const refuse = (message: string): void => {
    if (reportAt) annotations.reject(reportAt, `may control access, and ${message}`);
    else
      location.findings.error(
        "RouteError/HostNotServing",
        `answers 503, because the host's ${OF_SERVER} ${message}`,
      );
  };
  const warn = (message: string): void => void (reportAt && annotations.at(reportAt).warn(IGNORED, message));
  if (!(directives instanceof SnippetFault))
    return runDirectives(route, directives, level, { location, context, warn, refuse });
  refuse(directives.message);
  return { branches: [], rest: route };
}

function reportForbidden(annotations: AnnotationReader): undefined {
  for (const name of [OF_LOCATION, OF_SERVER]) {
    const text = annotations.written(name);
    const reason = "is not served, because ingressNginx.allowSnippets is off";
    if (text && mayControlAccess(text)) annotations.reject(name, `may control access, and ${reason}`);
    else if (text) annotations.at(name).warn(IGNORED, reason);
  }
  return undefined;
}

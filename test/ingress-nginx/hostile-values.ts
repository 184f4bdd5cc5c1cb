/* Hostile values for every annotation. Each is put into an Ingress of some scenario, so that the annotation is in effect. */
import fc from "fast-check";
import { NGINX_PREFIX } from "../../src/dag/ingress/nginx/family.ts";
import { ROWS } from "../../src/dag/ingress/nginx/table.ts";
import { nginxIngress, type Scenario, type ScenarioIngress } from "./scenario.ts";

/** The request has this header. A value that became a format string or code would copy it elsewhere. */
export const SECRET_HEADER = "x-secret";
/** A value that became another header, or ran as code, would make this one. */
export const INJECTED = "x-injected";

export const PAYLOADS: readonly string[] = [
  ...[
    `%REQ(${SECRET_HEADER})%`,
    `%%%REQ(${SECRET_HEADER})%`,
    `%CEL(request.headers['${SECRET_HEADER}'])%`,
    "100%",
    "%",
  ],
  ...[`\r\n${INJECTED}: 1`, `\n${INJECTED}:1\n`, `\0`, "\u001b", "\u2028é\u{1f600}"],
  ...[
    `'+request.headers['${SECRET_HEADER}']+'`,
    `)%%REQ(${SECRET_HEADER}`,
    `$http_a)%%REQ(${SECRET_HEADER})%`,
  ],
  ...[`"); h:headers():add("${INJECTED}","1") --`, "]] error() --[[", `\\" .. error() .. "`, "\\", "\\1\\0"],
  ...[
    '"; return 200; #',
    "; } location / { return 200; ",
    "${",
    "$",
    "$9",
    "$unknown",
    "__proto__",
    "constructor",
  ],
  ...["(", ")|(", "[", "\\Q", "(a{999}){999}", "(?<!a)", "*"],
  ...[
    "/../../admin",
    "//evil.test",
    "@evil.test",
    "?a=#",
    ":99999",
    ",",
    " a b",
    ":authority",
    ", host",
    ", content-length",
  ],
  ...["9".repeat(11), "9".repeat(30), "-7", "1e9", "x".repeat(20_000)],
];

export interface HostileCase {
  /** The annotation, without its prefix. */
  readonly name: string;
  readonly value: string;
  readonly host: string;
  /** The one whose Services and Secrets it uses. */
  readonly scenario: Scenario;
  /** With the scenario's own value, then with the hostile one. A canary comes after its primary. */
  ingresses(isHostile: boolean): ScenarioIngress[];
}

const BARE: Scenario = {
  name: "hostile",
  what: "",
  services: { web: {} },
  ingresses: [nginxIngress("app", "hostile.test")],
  requests: [],
};

/** Prefers an Ingress with many annotations, which is likelier to have an access control too. */
function sampleOf(name: string, scenarios: readonly Scenario[]): [Scenario, ScenarioIngress] {
  const samples = scenarios.flatMap((scenario) =>
    scenario.ingresses.flatMap((ingress): [Scenario, ScenarioIngress][] =>
      ingress.annotations?.[NGINX_PREFIX + name] && !ingress.namespace && !scenario.objects
        ? [[scenario, ingress]]
        : [],
    ),
  );
  const count = ([, { annotations }]): number => Object.keys(annotations).length;
  return samples.toSorted((a, b) => count(b) - count(a))[0] ?? [BARE, BARE.ingresses[0]];
}

/** `count` values for each annotation. No payload comes twice before all have come. */
export function hostileCases(scenarios: readonly Scenario[], count: number): HostileCase[] {
  const names = [...ROWS].flatMap(([name, { alias }]) => (alias ? [name, alias] : name));
  const seed = Number(process.env.BULKHEAD_SEED ?? 20);
  return names.flatMap((name, row) => {
    const [scenario, sample] = sampleOf(name, scenarios);
    const valid = sample.annotations?.[NGINX_PREFIX + name] ?? "";
    const places = fc.oneof(fc.constant(-1), fc.constant(valid.length), fc.nat(valid.length));
    const [payloads] = fc.sample(fc.shuffledSubarray([...PAYLOADS], { minLength: PAYLOADS.length }), {
      seed: seed + row,
      numRuns: 1,
    });
    const choices = fc.sample(places, { seed: seed + row, numRuns: count });
    return choices.map((place, index): HostileCase => {
      const payload = payloads[index % payloads.length];
      const value = place < 0 ? payload : valid.slice(0, place) + payload + valid.slice(place);
      const id = `case-${row}-${index}`;
      const host = `${id}.${scenario.name}.test`;
      const service = Object.entries(scenario.services).find(([, { auth, port }]) => !auth && !port)[0];
      const ingress = (own: string): ScenarioIngress => nginxIngress(own, host, { paths: { "/": service } });
      const primary = sample.annotations?.[`${NGINX_PREFIX}canary`] ? [ingress(`${id}-primary`)] : [];
      const ingresses = (isHostile: boolean): ScenarioIngress[] => [
        ...primary,
        {
          ...ingress(id),
          annotations: { ...sample.annotations, ...(isHostile && { [NGINX_PREFIX + name]: value }) },
        },
      ];
      return { name, value, host, scenario, ingresses };
    });
  });
}

export function describeCase({ name, value }: HostileCase): string {
  return `${name}: ${JSON.stringify(value.slice(0, 150))}`;
}

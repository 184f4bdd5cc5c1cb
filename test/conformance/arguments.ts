export const REPORT = "conformance-report.yaml";

const PROFILES = ["HTTP", "GRPC", "TLS", "TCP", "UDP"].map((name) => `GATEWAY-${name}`);

export const USAGE = `Usage: npm run conformance -- [TEST | PROFILE]... [-flag=value]...

With no argument it runs every test that is not for a mesh.
  TEST      a test's name, such as HTTPRouteSimpleSameNamespace
  PROFILE   one of ${PROFILES.join(", ")}
  -flag     goes to the suite itself, such as -fail-fast

The report is written to ${REPORT}.`;

/** The suite's flags for what was asked. Without features or profiles, it takes them from the class's status. */
export function suiteFlags(args: readonly string[], features: readonly string[]): string[] {
  const flags = args.filter((arg) => arg.startsWith("-"));
  const words = args.filter((arg) => !arg.startsWith("-")).flatMap((arg) => arg.split(","));
  const profiles = words
    .filter((word) => PROFILES.includes(word.toUpperCase()))
    .map((word) => word.toUpperCase());
  const tests = words.filter((word) => !PROFILES.includes(word.toUpperCase()));
  return [
    `-conformance-profiles=${(profiles.length > 0 ? profiles : PROFILES).join()}`,
    ...(profiles.length > 0 ? [`-supported-features=${featuresOf(profiles, features).join()}`] : []),
    ...(tests.length > 0 ? [`-test.run=^TestConformance$/^(${tests.join("|")})$`] : []),
    ...flags,
  ];
}

/** A profile only shapes the report. It is the features that pick the tests. */
function featuresOf(profiles: readonly string[], features: readonly string[]): string[] {
  const otherRoutes = PROFILES.filter((profile) => !profiles.includes(profile)).map(
    (profile) => `${profile.slice("GATEWAY-".length)}Route`,
  );
  return features.filter((feature) => !otherRoutes.some((kind) => feature.startsWith(kind)));
}

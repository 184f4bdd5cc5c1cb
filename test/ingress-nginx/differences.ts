/* The recorded answers that we do not give, on purpose. docs/platform-teams/from-ingress-nginx.md names each under `heading`. */
import type { Answer } from "./scenario.ts";

export interface Difference {
  readonly scenario: string;
  readonly url: string;
  /** What we answer, in place of the recorded keys of the same names. */
  readonly ours: Partial<Answer>;
  /** The bold words that begin its item in the manual. */
  readonly heading: string;
}

const normalised = (scenario: string, sent: string, path: string): Difference => ({
  scenario,
  url: `http://${scenario}.test${sent}`,
  ours: { backendSaw: { path } },
  heading: "The backend gets the path that was matched",
});

export const DIFFERENCES: readonly Difference[] = [
  normalised("odd-paths", "//admin/x", "/admin/x"),
  normalised("odd-paths", "/%61dmin/x", "/admin/x"),
  normalised("odd-paths", "/public/../admin", "/admin"),
  {
    ...normalised("rewrite-groups", "/shop/a%2Fb", "/a%2Fb"),
    heading: "An escaped slash stays escaped",
  },
];

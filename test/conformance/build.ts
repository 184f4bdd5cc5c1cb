/* The official suite and its echo server. */
import { GoProgram } from "../cluster/go.ts";

const MODULE = new URL("./suite", import.meta.url);
const suite = new GoProgram("conformance", MODULE, ".", ["test", "-c", "-vet=off"]);
const echo = new GoProgram("echo", MODULE, "sigs.k8s.io/gateway-api-conformance-images/echo-basic");

export const SUITE = suite.path;
export const ECHO = echo.path;

export function buildSuite(): void {
  suite.build();
  echo.build();
}

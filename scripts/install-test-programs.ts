/* Builds every Go program that a test needs, so that CI can do that while other tests run. */
import { buildSuite } from "../test/conformance/build.ts";
import { installServers } from "../test/servers/programs.ts";

installServers();
buildSuite();

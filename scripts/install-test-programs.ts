/* Installs every program that a test needs. A suite installs its own, but two that do so at once would collide. */
import { installClients } from "../test/clients/programs.ts";
import { installGatewayCrds } from "../test/cluster/gateway-crds.ts";
import { DEFAULT_ENVOY, installPrograms, OLDEST_ENVOY } from "../test/cluster/programs.ts";
import { buildSuite } from "../test/conformance/build.ts";
import { installServers, oauth2ProxyPath } from "../test/servers/programs.ts";

await installPrograms([DEFAULT_ENVOY, OLDEST_ENVOY]);
await installGatewayCrds();
await installClients();
installServers();
oauth2ProxyPath();
buildSuite();

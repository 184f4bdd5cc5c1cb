/* As test/cluster/run.ts, with the servers that the policies call installed first: the sandbox has no network. */
import { installChromium } from "../cluster/browser.ts";
import { oauth2ProxyPath, rateLimiter, redisPath } from "../servers/programs.ts";

installChromium();
oauth2ProxyPath();
redisPath();
rateLimiter.build();
await import("../cluster/run.ts");

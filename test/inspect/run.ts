/* Installs the browser, which needs the network, and then starts the sandbox. */
import { installChromium } from "../cluster/browser.ts";

installChromium();
await import("../cluster/run.ts");

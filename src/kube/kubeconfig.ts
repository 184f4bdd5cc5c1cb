// The build bundles this file. As published, the class loads the whole API client, which costs 50 MiB and half a second.
export { KubeConfig } from "@kubernetes/client-node/dist/config.js";

// The build bundles this file. As published, the class loads the whole API client, which costs 50 MiB and half a second.
export { KubeConfig } from "@kubernetes/client-node/dist/config.js";
export type { Cluster, User } from "@kubernetes/client-node/dist/config_types.js";
export { ExecAuth } from "@kubernetes/client-node/dist/exec_auth.js";

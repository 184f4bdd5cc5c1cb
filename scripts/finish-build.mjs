/* The steps of `npm run build` that follow the compiler. */
import { chmodSync } from "node:fs";
import { build } from "esbuild";

/** KubeConfig imports these for the generated API client, which we never make. node-fetch also loads Node's deprecated `punycode`. */
const withoutApiClient = {
  name: "without-api-client",
  setup(bundler) {
    const filter = /^(node-fetch|\.\/gen\/index\.js)$/;
    bundler.onResolve({ filter }, ({ path }) => ({ path, namespace: "unused" }));
    bundler.onLoad({ filter, namespace: "unused" }, () => ({ contents: "module.exports = {};" }));
  },
};

await build({
  entryPoints: ["src/kube/kubeconfig.ts"],
  outfile: "dist/kube/kubeconfig.js",
  bundle: true,
  platform: "node",
  format: "esm",
  plugins: [withoutApiClient],
  // Some of what it bundles is CommonJS.
  banner: {
    js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);',
  },
});
for (const command of ["main", "kubectl-complete"]) chmodSync(`dist/cli/${command}.js`, 0o755);

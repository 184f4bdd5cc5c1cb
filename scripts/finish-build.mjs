/* The steps of `npm run build` that follow the compiler. */
import { chmodSync } from "node:fs";
import { buildSync } from "esbuild";

buildSync({
  entryPoints: ["src/kube/kubeconfig.ts"],
  outfile: "dist/kube/kubeconfig.js",
  bundle: true,
  platform: "node",
  format: "esm",
  // Some of what it bundles is CommonJS.
  banner: {
    js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);',
  },
});
chmodSync("dist/cli/main.js", 0o755);

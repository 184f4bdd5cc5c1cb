import type { Graph, Table } from "../../../incremental/index.ts";
import { type Problem, uniqueProblems } from "../../../model/index.ts";
import type { Dependencies } from "../../context.ts";
import { Findings } from "../../findings.ts";
import { nginxConfigIn } from "./config.ts";
import { readHeaderConfigMaps } from "./config-headers.ts";
import { globalDefaultBackend } from "./families/error-pages.ts";
import { REQUEST_VARIABLES, withConstants } from "./variables.ts";

const OF_ANY_PATH = withConstants(REQUEST_VARIABLES, {
  namespace: "",
  ingress_name: "",
  service_name: "",
  service_port: "",
  server_name: "",
});

/** What is wrong with the objects that `ingressNginx` names, or not served of them. The keys are their ids. */
export function defineConfigProblems(graph: Graph, dependencies: Dependencies): Table<readonly Problem[]> {
  const { configMap, defaultBackend } = dependencies.settings.routing.ingressNginx;
  const named = graph.input<"ConfigMap" | "Service">();
  if (configMap) named.set(`ConfigMap/${configMap}`, "ConfigMap");
  if (defaultBackend) named.set(`Service/${defaultBackend}`, "Service");
  return graph.map(named, (read, kind) => {
    const [context, findings] = [{ read, ...dependencies }, new Findings(kind === "Service" ? [] : ["data"])];
    if (kind === "Service") {
      globalDefaultBackend(context, findings);
      return findings.problems;
    }
    const config = nginxConfigIn(context);
    readHeaderConfigMaps(config, OF_ANY_PATH, context, findings);
    return uniqueProblems([...config.problems, ...findings.problems]);
  });
}

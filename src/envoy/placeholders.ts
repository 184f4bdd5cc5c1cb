import type { Resource, ResourceName } from "../proto/resource.ts";
import { endpointSet } from "./clusters/endpoints.ts";
import { closedTable } from "./routes/route-table.ts";

/** What to send for a name that Envoy requests and that does not exist. Envoy ignores the removal of these two types. */
export function placeholderFor({ type, name }: ResourceName): Resource | undefined {
  if (type === "endpoints") return endpointSet(name, []);
  return type === "routes" ? closedTable(name) : undefined;
}

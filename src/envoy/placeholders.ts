import type { Resource, ResourceName } from "../proto/resource.ts";
import { endpointSet } from "./clusters/endpoints.ts";
import { closedTable } from "./routes/route-table.ts";

/** What to send for a name that Envoy asks for and that does not exist. To these two types, a removal means nothing. */
export function standIn({ type, name }: ResourceName): Resource | undefined {
  if (type === "endpoints") return endpointSet(name, []);
  return type === "routes" ? closedTable(name) : undefined;
}

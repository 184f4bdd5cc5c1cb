export type { Reader, Source } from "./cell.ts";
export { Graph } from "./graph.ts";
export type { Input, Table } from "./table.ts";

export type { Reader, Source } from "./cell.ts";
export { Graph } from "./graph.ts";
export { Memo, MIN_ITEMS_TO_KEEP, memoize, NO_INPUTS, type Recall } from "./memo.ts";
export type { Input, Table } from "./table.ts";

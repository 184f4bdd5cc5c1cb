export { Graph } from "./graph.ts";
export { Memo, MIN_ITEMS_TO_KEEP, memoize, NO_INPUTS, type Recall } from "./memo.ts";
export { itemsGone, itemsNew, ListMemo, positionsIn } from "./positions.ts";
export { EVERY_LANE, type Overtaking, Scheduler } from "./scheduler.ts";
export { Sorter } from "./sorter.ts";
export type { Reader, Source } from "./source.ts";
export { endsStep, finish, flatMapInSteps, mapInSteps, type Steps, stepsTo } from "./steps.ts";
export type { Input, Table } from "./table.ts";
export { Tally } from "./tally.ts";

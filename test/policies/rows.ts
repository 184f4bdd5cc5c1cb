import type { Row } from "./row.ts";

export const rows: readonly Row[] = Object.values(
  import.meta.glob("./rows/*.ts", { eager: true, import: "default" }),
).flat();

import { apiPages } from "./api.ts";
import { chartValuesPage } from "./chart-values.ts";
import { commandsPage } from "./commands.ts";
import { configurationPage } from "./configuration.ts";
import type { Page } from "./markdown.ts";
import { metricsPage } from "./metrics.ts";
import { reasonsPage } from "./reasons.ts";

export const REFERENCE = new URL("../../docs/reference/", import.meta.url);

export async function referencePages(): Promise<Page[]> {
  return [
    configurationPage(),
    await commandsPage(),
    chartValuesPage(),
    metricsPage(),
    reasonsPage(),
    ...apiPages(),
  ];
}

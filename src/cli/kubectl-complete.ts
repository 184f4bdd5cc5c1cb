#!/usr/bin/env node
/* kubectl runs this to complete `kubectl bulkhead ...`. */
import { printCompletions } from "./complete.ts";

await printCompletions(process.argv.slice(2));

/* As test/cluster/run.ts, with the OpenTelemetry Collector built first: the sandbox has no network. */
import { collector } from "../servers/programs.ts";

collector.build();
await import("../cluster/run.ts");

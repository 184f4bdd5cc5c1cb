export { Delivery } from "./delivery.ts";
export { describeFleet } from "./describe.ts";
export { type DesiredConfig, defineDesiredConfigs } from "./desired-config.ts";
export { holdsOn, type Rejection } from "./quarantine/rejection.ts";
export { AckAggregator, type Propagation } from "./replicas/ack-aggregator.ts";
export { collectReports } from "./replicas/collector.ts";
export { replicasService } from "./replicas/protocol.ts";
export { reportToLeader } from "./replicas/reporter.ts";
export { Snapshot } from "./snapshot.ts";

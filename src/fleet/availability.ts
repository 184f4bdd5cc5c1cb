/* The specs of a Gateway's HorizontalPodAutoscaler and PodDisruptionBudget. Each is undefined if its parameters ask for none. */
import { autoscalingOf, type Fields, type GatewayParametersSpec } from "../api/index.ts";

export function autoscalerSpec(parameters: GatewayParametersSpec, name: string): Fields | undefined {
  const autoscaling = autoscalingOf(parameters);
  if (!autoscaling) return undefined;
  const { minReplicas, maxReplicas, targetCPUUtilizationPercentage: averageUtilization } = autoscaling;
  const target = { type: "Utilization", averageUtilization };
  return {
    scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name },
    minReplicas,
    maxReplicas,
    // By Envoy's container alone, or the idle sidecar's request would hide its load.
    metrics: [{ type: "ContainerResource", containerResource: { container: "envoy", name: "cpu", target } }],
  };
}

export function disruptionBudgetSpec(
  { disruptionBudget }: GatewayParametersSpec,
  selector: Fields,
): Fields | undefined {
  if (!disruptionBudget || disruptionBudget.enabled === false) return undefined;
  return {
    maxUnavailable: disruptionBudget.maxUnavailable ?? 1,
    selector: { matchLabels: selector },
    // Otherwise one team's broken Gateway would keep a node from being drained.
    unhealthyPodEvictionPolicy: "AlwaysAllow",
  };
}

/* What to do about a fault. */
import type { Fault } from "./faults.ts";

/** Each pattern is tried on `Reason field: message`, and the first that matches decides. */
const FIXES: readonly (readonly [RegExp, string])[] = [
  [/^NotAllListed /, "Correct the listed faults to see the rest, or run `bulkhead check --cluster`."],
  [/^NoStatus /, "Run `bulkhead check --cluster` to see its faults."],
  [/^NoAnswer /, "Try again in a few seconds. If it stays, check that Bulkhead is running and read its log."],
  [/^NoAnswerForParent /, "Check the parent's name and namespace with the team that owns it."],
  [/^NoParent /, "Name a Gateway there."],
  [/^NotWatched /, "Move the object, or ask the administrator to add the namespace to `watchNamespaces`."],
  [/^(ClassNotFound|ClassNotServed) /, "Name a class that a running controller serves."],
  [/^ControllerNotFound /, "The field cannot be edited, so create the class again with the right name."],
  [/^ParentNotFound /, "Correct the parent's name or namespace, or create the parent."],
  [/^Warning : /, "Look at the Gateway's Deployment with `kubectl describe`, and at the controller's log."],
  [/^FallBack /, "Your last edit is not live. Correct its errors and apply it again."],
  [
    /^NoEndpoints /,
    "Check that the Service's Pods are ready, and that its selector and target port match them.",
  ],
  [/^NoDataPlane /, "Check that Envoy's Pods are running and can reach the controller."],
  [
    /^(Pending|Unconfirmed) /,
    "Try again in a few seconds. If it stays, ask the administrator to look at Envoy and the controller's log.",
  ],
  [/^(Failed|RefusedByEnvoy) /, "Change the value that Envoy's message names."],
  [/^UnsupportedByEnvoy /, "Remove the field, or ask the administrator for a newer Envoy."],
  [/^(NoResources|AddressNot\w+) /, "Look at the Gateway's Deployment and Service with `kubectl describe`."],
  [/ expired on /, "Renew the certificate. Clients refuse it."],
  [
    /^\w*NotDelegated |^DelegationNotPermitted |TLSCertificateDelegation/,
    "Ask the Secret's namespace for a TLSCertificateDelegation, or use a Secret in your own.",
  ],
  [/ReferenceGrant/, "Ask the other namespace for a ReferenceGrant that allows this."],
  [/^HostNotGranted /, "Use another host name, or ask the administrator for a HostGrant."],
  [
    /^(FeatureDenied|URLNotAllowed|ValueClamped) /,
    "Stay within the administrator's `limits`, or ask for an exception for your namespace.",
  ],
  [/^RootProxyNotAllowed/, "Move the root to a namespace that may have roots, or make it a child of one."],
  [
    /^(DuplicateVhost|HostTaken|HostnameConflict|ProtocolConflict|PortUnavailable) /,
    "Use another host name or port, or remove the one that has it.",
  ],
  [
    /^(RouteConflict|RouteOverridden|RouteRepeated|DuplicateMatchConditions) |has the same match/,
    "Change the match, or remove the other route.",
  ],
  [
    /a HostGrant settles/,
    "If the namespaces should not share the name, ask the administrator for a HostGrant.",
  ],
  [/^Conflicted /, "Remove one of the two policies, or give them different targets."],
  [/^Orphaned /, "Include it from a root HTTPProxy, or name its parent in `spec.virtualhost.from`."],
  [
    /^(NotAllowedByParent|NotAllowedByListeners|NotAllowed) /,
    "Ask the parent's owner to allow your namespace and kind.",
  ],
  [/^NoMatchingListenerHostname /, "Use a host name that one of the Gateway's listeners covers."],
  [/^NoMatchingParent /, "Correct `sectionName` or `port` to one of the Gateway's listeners."],
  [
    /^(ChildHasErrors|DroppedRule|HostNotServing|ListenerNotServing|Parent(NotServing|NotAccepted|NotProgrammed)) /,
    "The cause is in another object. Run `bulkhead status` on that one, or ask its owner.",
  ],
  [
    / of RoutePolicy |^RoutePolicy(NotValid|Ignored) /,
    "Correct that RoutePolicy. Its own status says what is wrong.",
  ],
  [/^\S+ spec\.targetRefs/, "Name a target that exists in the policy's namespace."],
  [/\bSecret\b/, "Create or correct the Secret, or name another."],
  [/ has no \w* ?port /, "Use one of the Service's ports, or add this one to it."],
  [/Service \S+ does not exist/, "Create the Service in that namespace, or correct the name."],
  [/does not exist|not found/, "Create it, or correct the name."],
  [/^Ignored\w+ /, "Remove it, since it has no effect."],
];

export function fixFor({ reason, field = "", message, hint }: Fault): string {
  if (hint?.startsWith("did you mean")) return hint;
  const parentsNamespace = reason === "ParentNotFound" && /in namespace (\S+)$/.exec(hint ?? "")?.[1];
  if (parentsNamespace)
    return `One of that name is in another namespace. If you mean it, set \`namespace: ${parentsNamespace}\` in this reference.`;
  const text = `${reason} ${field}: ${message}`;
  const general = field
    ? "Correct this field, and apply the object again."
    : "`kubectl describe` shows the object's whole status.";
  const fix = FIXES.find(([pattern]) => pattern.test(text))?.[1] ?? general;
  return hint ? `${hint[0]?.toUpperCase()}${hint.slice(1)}. ${fix}` : fix;
}

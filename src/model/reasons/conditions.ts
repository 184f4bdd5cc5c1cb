/** The reasons of conditions that are not named after a problem: the types that have each, and its meaning. */
export const conditionReasons: Readonly<Record<string, readonly [types: string, meaning: string]>> = {
  Ready: ["Ready", "Every Envoy serves the object, so a request sent now works."],
  Blocked: [
    "Ready",
    "The object has an error, or one of its own routes does not serve. The message names the field.",
  ],
  Failed: [
    "Ready",
    "Envoy rejected a part of the object, and the message quotes Envoy. Bulkhead tries again when the object, what it names or Envoy's version changes.",
  ],
  NoEndpoints: ["Ready", "A Service that gets some of the object's requests has no ready endpoint."],
  Pending: ["Ready, Accepted, Programmed", "The change is on its way, or the object waits for another."],
  Unconfirmed: [
    "Ready",
    "An Envoy or a replica has not answered within `ready.unconfirmed-after`. The message names it.",
  ],
  NoDataPlane: ["Ready", "No Envoy is connected."],
  Valid: ["Valid", "The object has no error."],
  ErrorPresent: ["Valid", "The object has errors, which the condition lists under `errors`."],
  NotAllListed: ["Valid", "There are more errors or warnings than status has room for."],
  Accepted: ["Accepted", "Bulkhead has accepted the object."],
  ResolvedRefs: ["ResolvedRefs", "Everything that the object names exists and may be used."],
  DroppedRule: [
    "PartiallyInvalid",
    "Some of the object's routes serve and some do not. The message names those that do not.",
  ],
  FallBack: ["PartiallyInvalid", "The present spec has an error, so the last valid spec serves."],
  PolicyAffected: [
    "bulkhead.dev/RoutePolicyAffected",
    "RoutePolicies apply to the object. The message names them.",
  ],
  Programmed: ["Programmed", "Envoy is configured for the Gateway or the listener."],
  NoResources: [
    "Programmed",
    "The Gateway's Pods or Service cannot be made, or none of its Envoys is ready.",
  ],
  AddressNotAssigned: ["Programmed", "The Gateway's Service has no address yet."],
  AddressNotUsable: [
    "Programmed",
    "The Gateway's Service does not have an address that `spec.addresses` asks for.",
  ],
  AddressesAssigned: ["AddressesAssigned", "The Gateway has all the addresses that it asks for."],
  PartiallyAssigned: ["AddressesAssigned", "The Gateway has some of the addresses that it asks for."],
  NotAssigned: ["AddressesAssigned", "The Gateway has none of the addresses that it asks for."],
  ListenersNotValid: [
    "Accepted, Programmed",
    "Some or all of the listeners do not serve. Each listener's own conditions say why.",
  ],
  ListenersNotResolved: ["ResolvedRefs", "A listener names something that is missing or may not be used."],
  ParentNotAccepted: ["Accepted", "The ListenerSet's Gateway is not accepted."],
  ParentNotProgrammed: ["Programmed", "The ListenerSet's Gateway is not programmed."],
  NoConflicts: ["Conflicted", "The listener conflicts with no other."],
  OverlappingHostnames: [
    "OverlappingTLSConfig",
    "Another TLS listener on the same port has a host name that overlaps this one's.",
  ],
  ConfigurationChanged: [
    "InsecureFrontendValidationMode",
    "The Gateway admits clients whose certificate is missing or not valid.",
  ],
  SupportedVersion: ["SupportedVersion", "Bulkhead supports the installed release of Gateway API's CRDs."],
  UnsupportedVersion: [
    "SupportedVersion",
    "The installed release of Gateway API's CRDs is not one that Bulkhead supports.",
  ],
};

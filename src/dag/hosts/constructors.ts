import {
  type Action,
  everyRequest,
  type Host,
  NO_POLICY,
  type Route,
  type TreeNode,
} from "../../model/index.ts";

/** A host that is empty except for `fields`. */
export function newHost(fleet: string, name: string, fields: Partial<Host>): Host {
  return {
    fleet,
    name,
    http: undefined,
    https: undefined,
    routes: [],
    otherNodes: [],
    members: [],
    rejectedChildren: [],
    ...fields,
  };
}

/** A held route that answers every request with `action`, unless `fields` say otherwise. */
export function heldRoute(action: Action, fields: Omit<TreeNode, "verdict"> & Partial<Route>): Route {
  return {
    action,
    verdict: "held",
    match: everyRequest,
    requirements: [],
    policy: NO_POLICY,
    permitInsecure: true,
    isWidened: true,
    isAlias: false,
    ...fields,
  };
}

/* What a family of ingress-nginx's annotations is made of. table.ts lists the families. */
import type { IngressPath } from "../../../api/index.ts";
import type { Policy, Route } from "../../../model/index.ts";
import type { Context } from "../../context.ts";
import type { Findings } from "../../findings.ts";
import type { HostOptions } from "../../hosts/ingresses.ts";
import type { NginxConfig } from "./config.ts";
import type { AnnotationReader } from "./reader.ts";
import type { Server } from "./servers.ts";
import type { Variables } from "./variables.ts";

export const NGINX_PREFIX = "nginx.ingress.kubernetes.io/";

/**
 * - exact: requests get what ingress-nginx gives them.
 * - rough: it works, with a difference that is reported on each Ingress that has it.
 * - noEffect: it only tunes nginx itself, and is accepted in silence.
 * - notServed: it is reported. If it controls access, the Ingress's paths answer 503.
 */
export type Support = "exact" | "rough" | "noEffect" | "notServed";

/** One annotation. */
export interface Row {
  readonly support: Support;
  /** For the manual: what it does here, in a sentence. If it is not served, what to do instead. */
  readonly meaning: string;
  /** Required if it is rough. A sentence, for the manual and the Ingress's Event. */
  readonly difference?: string;
  /** If so, an error at it makes all of the Ingress's paths answer 503. Any other error becomes a warning. */
  readonly controlsAccess?: boolean;
  /** An error at it also closes the paths that the namespace's other Ingresses have on its hosts. */
  readonly isHostWide?: boolean;
  /** An older name, which is read if this one is absent. */
  readonly alias?: string;
  /** Whether a written value asks for anything. One that does not is neither reported nor refused. */
  isOn?(value: string, annotations: AnnotationReader): boolean;
}

export interface NginxContext extends Context {
  /** ingress-nginx's ConfigMap. */
  readonly config: NginxConfig;
  /** The Ingress's name. */
  readonly name: string;
  /** The namespace's Service that gets the requests for this path unchanged, if there is one. */
  plainBackendAt(host: string, path: string): IngressPath["backend"];
}

/** One path of an Ingress, which nginx calls a location. The hidden `/` of a host is one too. */
export interface Location extends IngressPath {
  readonly host: string;
  readonly server: Server;
  /** It is the `/` that gets what no written path matches. */
  readonly isHostRoot: boolean;
  /** It is under `no-auth-locations`, so basic auth and `auth-url` do not apply. IP lists do. */
  readonly skipsAuth: boolean;
  /** With the constants of this path, such as `$service_name`. */
  readonly variables: Variables;
  /** At the path's field. An error makes this path alone answer 503. */
  readonly findings: Findings;
}

/** What one family asks for. */
export interface Effect {
  /** For every path. A later family's key replaces an earlier one's, but their header edits add up. */
  readonly policy?: Policy;
  /**
   * Runs for each route, in the table's order, once all policies are on it. The action is `unavailable` if the
   * Service does not resolve. Further routes need `isAlias`, and are ranked by their matches.
   */
  editRoute?(route: Route, location: Location): Route | readonly Route[];
  readonly onHost?: Partial<HostOptions>;
}

export interface Family {
  /** By name, without the prefix. */
  readonly rows: Readonly<Record<string, Row>>;
  /** The Secrets and ConfigMaps to load before the Ingress is read, as `secretKey` and `configMapKey` give them. */
  references?(annotations: AnnotationReader, namespace: string): readonly (string | undefined)[];
  /** Runs for every Ingress, even one with no annotation, since ingress-nginx has defaults. */
  parse?(annotations: AnnotationReader, context: NginxContext): Effect | undefined;
}

type Traits = Omit<Row, "support" | "meaning" | "difference">;

export function exact(meaning: string, traits?: Traits): Row {
  return { support: "exact", meaning, ...traits };
}

export function rough(meaning: string, difference: string, traits?: Traits): Row {
  return { support: "rough", meaning, difference, ...traits };
}

export function noEffect(meaning: string): Row {
  return { support: "noEffect", meaning };
}

export function notServed(advice = "", traits?: Traits): Row {
  return { support: "notServed", meaning: advice, ...traits };
}

export const ACCESS_CONTROL = { controlsAccess: true } as const;

/** For `isOn`. Any value that is not plainly "off" counts, so that a typo fails closed. */
export function unlessOff(value: string): boolean {
  return !/^(off|false|f|0)$/i.test(value);
}

/* The webhook's reviewer over an offline pipeline, with a list of objects in place of the API server. */
import { defaultSettings } from "../../src/config/index.ts";
import { everyKind } from "../../src/dag/index.ts";
import { Reviewer } from "../../src/inspect/webhook/reviewer.ts";
import type { KubeObject } from "../cluster/api.ts";
import { Offline } from "./offline.ts";

export const idOf = ({ kind, metadata }: KubeObject) =>
  `${kind}/${metadata.namespace ?? ""}/${metadata.name}`;

export class Admission {
  readonly offline: Offline;
  readonly reviewer: Reviewer;
  readonly stored = new Map<string, KubeObject>();
  /** Secrets that exist, and that the controller has not read because nothing names them. */
  readonly unusedSecrets = new Map<string, KubeObject>();
  readonly secretsRead: string[] = [];

  constructor(
    objects: readonly KubeObject[],
    { mode = "refuse", settings = defaultSettings, now = () => 0 } = {},
  ) {
    this.offline = new Offline([], settings);
    this.apply(...objects);
    const readSecret = async (key: string) => {
      this.secretsRead.push(key);
      const secret = this.unusedSecrets.get(key);
      return secret && everyKind.find(({ type }) => type.kind === "Secret").read(secret);
    };
    const live = this.offline.pipeline;
    const context = {
      live,
      settings: { ...settings, webhook: { mode } },
      readSecret,
      catchUp: async () => {},
    };
    this.reviewer = new Reviewer(context, now);
  }

  apply(...objects: KubeObject[]): void {
    for (const object of objects) this.stored.set(idOf(object), object);
    this.offline.apply(...objects);
  }

  review(object: KubeObject, { isDeletion = false, deadline = Infinity, ...fields } = {}) {
    return this.reviewer.review({ ...this.requestFor(object, isDeletion), ...fields }, deadline);
  }

  requestFor(object: KubeObject, isDeletion = false) {
    const { apiVersion, kind, metadata } = object;
    return {
      group: apiVersion.replace(/\/?v\d\w*$/, ""),
      kind,
      namespace: metadata.namespace ?? "",
      name: metadata.name,
      object: isDeletion ? undefined : JSON.stringify(object),
      oldObject: JSON.stringify(this.stored.get(idOf(object))),
    };
  }
}

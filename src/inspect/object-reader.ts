/* Reads objects from a cluster as a user who may not be allowed to, and writes nothing. */
import { type Fields, fieldsOf, itemsOf, type ResourceType } from "../api/index.ts";
import { Credentials, hasStatus, KubeClient, list, pathOf } from "../kube/index.ts";
import { errorMessage, UserError } from "../telemetry/errors.ts";

export interface KubeAccess {
  readonly kubeconfig: string | undefined;
  readonly context?: string | undefined;
}

/** The API server did not answer, or answered with an error other than 403 and 404. */
export class ClusterUnreachable extends UserError {}

export const FORBIDDEN = "forbidden";
export type Forbidden = typeof FORBIDDEN;

export interface ObjectSource {
  /** In all namespaces if none is given. A kind whose CRD is not installed has no objects. */
  list(type: ResourceType, namespace?: string, labelSelector?: string): Promise<Fields[] | Forbidden>;
  /** Returns undefined for an object that does not exist. */
  get(
    type: ResourceType,
    namespace: string | undefined,
    name: string,
  ): Promise<Fields | undefined | Forbidden>;
}

/** No object can have such a name, and the API server would answer 400 or read another path. */
const NO_PATH_STEP = /^\.\.?$|[/%]/;

export class ObjectReader implements ObjectSource {
  private constructor(
    private readonly client: KubeClient,
    /** That of the kubeconfig's context, or of the Pod. */
    readonly namespace: string | undefined,
  ) {}

  static async with<Result>(
    { kubeconfig, context }: KubeAccess,
    use: (reader: ObjectReader) => Promise<Result>,
  ): Promise<Result> {
    const credentials = await Credentials.load({ incluster: false, kubeconfig, context });
    const client = new KubeClient(credentials, { isReadOnly: true });
    try {
      return await use(new ObjectReader(client, credentials.contextNamespace));
    } finally {
      client.close();
    }
  }

  async list(type: ResourceType, namespace?: string, labelSelector?: string): Promise<Fields[] | Forbidden> {
    const items: Fields[] = [];
    const isAllowed = await this.each(type, namespace, labelSelector, (raw) => items.push(raw));
    return isAllowed ? items : FORBIDDEN;
  }

  /** Like `list`, but keeps no object. Returns false if listing is forbidden. */
  async each(
    type: ResourceType,
    namespace: string | undefined,
    labelSelector: string | undefined,
    onItem: (raw: Fields) => void,
  ): Promise<boolean> {
    const result = await this.inServedVersion(type, (served) =>
      // The items of a built-in kind's list lack `kind`.
      list(this.client, { path: pathOf(served, namespace), query: { labelSelector } }, (raw) =>
        onItem({ ...fieldsOf(raw), kind: type.kind }),
      ),
    );
    return result !== FORBIDDEN;
  }

  async get(
    type: ResourceType,
    namespace: string | undefined,
    name: string,
  ): Promise<Fields | undefined | Forbidden> {
    if ([namespace ?? "", name].some((step) => NO_PATH_STEP.test(step))) return undefined;
    return this.inServedVersion(type, async (served) =>
      fieldsOf(await this.client.call({ path: pathOf(served, namespace, name) })),
    );
  }

  /** Returns undefined if every version answers that there is no such thing. */
  private async inServedVersion<Result>(
    type: ResourceType,
    read: (served: ResourceType) => Promise<Result>,
  ): Promise<Result | undefined | Forbidden> {
    for (const version of [type.version, ...(type.olderVersions ?? [])]) {
      try {
        return await read({ ...type, version });
      } catch (cause) {
        if (!hasStatus(cause, 403, 404))
          throw new ClusterUnreachable(`cannot read the cluster: ${errorMessage(cause)}`);
        if (hasStatus(cause, 403) && (await this.isServed({ ...type, version }))) return FORBIDDEN;
      }
    }
    return undefined;
  }

  /** RBAC refuses a kind before the API server looks whether it exists. Every user may ask which kinds do. */
  private async isServed({ group, version, plural }: ResourceType): Promise<boolean> {
    if (group === "") return true;
    try {
      const { resources } = fieldsOf(await this.client.get(`/apis/${group}/${version}`));
      return itemsOf(resources).some((resource) => fieldsOf(resource).name === plural);
    } catch {
      return true;
    }
  }
}

import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";
import pLimit from "p-limit";

export interface KubeObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly [field: string]: unknown;
  };
  readonly [field: string]: unknown;
}

function pathOf({ apiVersion, kind, metadata: { namespace, name } }: KubeObject): string {
  const plural = kind
    .toLowerCase()
    .replace(/(?<!a)y$/, "ie")
    .replace(/ss$/, "sse")
    .replace(/s?$/, "s");
  const scope = namespace ? `/namespaces/${namespace}` : "";
  return `${apiVersion === "v1" ? "/api" : "/apis"}/${apiVersion}${scope}/${plural}/${name}`;
}

/** The API server, as a user has it. It shares no code with the controller's client. */
export class Api {
  private readonly agent: Agent;
  private readonly limit = pLimit(8);
  private readonly namespaces = new Map<string, Promise<unknown>>();

  constructor(
    private readonly port: number,
    ca: string,
    private readonly token: string,
    private readonly host = "127.0.0.1",
  ) {
    this.agent = new Agent({ keepAlive: true, ca });
  }

  /** Server-side apply. A namespace is made when it is first used. */
  async apply(...objects: KubeObject[]) {
    await Promise.all(
      objects.map(({ metadata }) => metadata.namespace && this.ensureNamespace(metadata.namespace)),
    );
    const applyOne = (object: KubeObject) =>
      this.call(
        "PATCH",
        `${pathOf(object)}?fieldManager=test&force=true`,
        object,
        "application/apply-patch+yaml",
      );
    return Promise.all(objects.map((object) => this.limit(() => applyOne(object))));
  }

  /** As kubectl does, with unknown fields rejected. Returns the API server's error, if any. */
  async create(object: KubeObject): Promise<string | undefined> {
    const path = `${pathOf(object).replace(/\/[^/]*$/, "")}?fieldValidation=Strict`;
    const { status, body } = await this.limit(() => this.send("POST", path, object));
    return status < 300 ? undefined : String(JSON.parse(body).message).slice(0, 300);
  }

  get(object: KubeObject) {
    return this.limit(() => this.call("GET", pathOf(object)));
  }

  async list(path: string) {
    return (await this.call("GET", path)).items;
  }

  patch(object: KubeObject, patch: object, subresource = "") {
    return this.call("PATCH", pathOf(object) + subresource, patch, "application/merge-patch+json");
  }

  async delete(...objects: KubeObject[]): Promise<void> {
    await Promise.all(objects.map((object) => this.limit(() => this.call("DELETE", pathOf(object)))));
  }

  post(path: string, body: object) {
    return this.call("POST", path, body);
  }

  send(method: string, path: string, body?: object, contentType = "application/json") {
    const headers = { authorization: `Bearer ${this.token}`, "content-type": contentType };
    return new Promise<{ status?: number; body: string }>((resolve, reject) => {
      request({ host: this.host, port: this.port, agent: this.agent, method, path, headers }, (response) => {
        text(response).then((answer) => resolve({ status: response.statusCode, body: answer }), reject);
      })
        .on("error", reject)
        .end(body && JSON.stringify(body));
    });
  }

  close(): void {
    this.agent.destroy();
  }

  private async call(method: string, path: string, body?: object, contentType?: string) {
    const { status = 0, body: answer } = await this.send(method, path, body, contentType);
    if (status >= 300) throw new Error(`${method} ${path}: ${status} ${answer.slice(0, 1000)}`);
    return JSON.parse(answer);
  }

  private ensureNamespace(name: string): Promise<unknown> {
    const made =
      this.namespaces.get(name) ?? this.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
    this.namespaces.set(name, made);
    return made;
  }
}

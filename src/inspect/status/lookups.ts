/* The other objects that a verdict depends on. They are read only when an object has a fault, and then once. */
import { type Fields, type ResourceType, readMeta } from "../../api/index.ts";
import { objectId } from "../../model/index.ts";
import { Names } from "../dry-run/references.ts";
import { FORBIDDEN, type Forbidden, type ObjectSource } from "../object-reader.ts";

interface Index {
  readonly byKey: ReadonlyMap<string, Fields>;
  readonly names: Names;
}

export class Lookups {
  private readonly indexes = new Map<string, Promise<Index | Forbidden>>();
  private readonly singles = new Map<string, Promise<Fields | undefined | Forbidden>>();
  private readonly collections = new Map<string, Promise<string[]>>();

  constructor(private readonly source: ObjectSource) {}

  /** `namespace` is empty for a cluster-wide kind. Returns undefined for an object that does not exist. */
  async find(type: ResourceType, namespace: string, name: string): Promise<Fields | undefined | Forbidden> {
    const key = objectId(type.kind, namespace, name);
    const index = await this.indexOf(type, namespace);
    if (index !== FORBIDDEN) return index.byKey.get(key);
    return once(this.singles, key, () => this.source.get(type, namespace || undefined, name));
  }

  /** Empty if listing is forbidden. */
  async all(type: ResourceType, namespace = ""): Promise<Fields[]> {
    const index = await this.indexOf(type, namespace);
    return index === FORBIDDEN ? [] : [...index.byKey.values()];
  }

  /** The distinct names that `pick` finds in a namespace's objects. It runs once for a kind, however many objects ask. */
  collect(type: ResourceType, namespace: string, pick: (raw: Fields) => string[]): Promise<string[]> {
    return once(this.collections, `${type.kind}/${namespace}`, async () => [
      ...new Set((await this.all(type, namespace)).flatMap(pick)),
    ]);
  }

  /** Such as "did you mean public?", for an object that does not exist. */
  async suggest(type: ResourceType, namespace: string, name: string): Promise<string | undefined> {
    const index = await this.indexOf(type, namespace);
    const id = objectId(type.kind, namespace, name);
    return index === FORBIDDEN || index.byKey.has(id) ? undefined : index.names.suggest(id);
  }

  /** Like `suggest`, but looks in other namespaces too. */
  async suggestAnywhere(type: ResourceType, namespace: string, name: string): Promise<string | undefined> {
    const index = await this.indexOf(type, "");
    if (index === FORBIDDEN) return this.suggest(type, namespace, name);
    return index.names.suggest(objectId(type.kind, namespace, name));
  }

  private indexOf(type: ResourceType, namespace: string): Promise<Index | Forbidden> {
    return once(this.indexes, `${type.kind}/${namespace}`, async () => {
      const items = await this.source.list(type, namespace || undefined);
      if (items === FORBIDDEN) return items;
      const byKey = new Map(items.map((raw) => [idOfRaw(raw), raw]));
      return { byKey, names: new Names(byKey.keys()) };
    });
  }
}

export function idOfRaw(raw: Fields): string {
  const { namespace, name } = readMeta(raw);
  return objectId(String(raw.kind), namespace, name);
}

function once<Value>(cache: Map<string, Value>, key: string, make: () => Value): Value {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

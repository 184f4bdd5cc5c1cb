/* The write that an admission request asks about, in the form of the graph's inputs. */
import { dequal } from "dequal";
import { type Fields, fieldsOf, objectKey } from "../../api/index.ts";
import type { Settings } from "../../config/index.ts";
import { type Kind, listedKinds } from "../../dag/index.ts";
import type { Steps } from "../../incremental/index.ts";
import { type ObjectId, objectId } from "../../model/index.ts";
import type { AdmissionRequest } from "./protocol.ts";

export interface Edit {
  readonly kind: Kind;
  readonly id: ObjectId;
  readonly namespace: string;
  /** In the kind's input. */
  readonly key: string;
  readonly before: unknown;
  readonly after: unknown;
  /** False for a deletion, and for a write of only metadata. */
  readonly changesSpec: boolean;
}

/** These have no status, but an edit of one can break the objects that rely on it. */
const WITHOUT_STATUS = ["TLSCertificateDelegation", "ReferenceGrant", "GatewayParameters"];

/** The kinds whose writes the API server is to ask about. */
export function reviewedKinds({ kubernetes }: Settings): Kind[] {
  return listedKinds.filter(
    ({ type, hasStatus }) =>
      (hasStatus || WITHOUT_STATUS.includes(type.kind)) && !kubernetes.disabledKinds.includes(type.plural),
  );
}

/** Returns undefined for a write that is none of our business. */
export function* readEdit(request: AdmissionRequest, settings: Settings): Steps<Edit | undefined> {
  const { group, namespace, name, subResource } = request;
  const kind = reviewedKinds(settings).find(({ type }) => type.kind === request.kind && type.group === group);
  const { watchNamespaces } = settings.kubernetes;
  const isWatched = !namespace || watchNamespaces.length === 0 || watchNamespaces.includes(namespace);
  if (!kind || !isWatched || subResource) return undefined;

  const [old, before] = yield* read(request.oldObject, kind);
  const [next, after] = yield* read(request.object, kind);
  // It only waits for its finalizers to be removed.
  if (fieldsOf(old?.metadata).deletionTimestamp) return undefined;
  return {
    kind,
    id: objectId(kind.type.kind, namespace, name),
    namespace,
    key: kind.keyOf(objectKey(namespace, name)),
    before,
    after,
    changesSpec: next !== undefined && !dequal(old?.spec, next.spec),
  };
}

function* read(json: string | undefined, kind: Kind): Steps<[raw?: Fields, value?: unknown]> {
  if (json === undefined) return [];
  const raw = fieldsOf(JSON.parse(json));
  yield;
  return [raw, kind.readInSteps ? yield* kind.readInSteps(raw) : kind.read(raw)];
}

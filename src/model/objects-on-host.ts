import { itemsGone, itemsNew, ListMemo, MIN_ITEMS_TO_KEEP, positionsIn } from "../incremental/index.ts";
import type { ObjectId } from "./object.ts";
import type { Host, Member, Route } from "./tree.ts";

/** All that one object has on one host. It stays the same object while only its siblings change. */
export interface ObjectOnHost {
  readonly object: ObjectId;
  /** In the order of the host's lists. */
  readonly members: readonly Member[];
  readonly routes: readonly Route[];
}

/** By the host's routes, which no other host has. Its members may be those of another. */
const grouped = new ListMemo<
  Route,
  { readonly members: readonly Member[]; readonly objects: readonly ObjectOnHost[] }
>();

/** The objects that are members of the host, in no fixed order. */
export function objectsOn({ members, routes }: Host): readonly ObjectOnHost[] {
  if (members.length < MIN_ITEMS_TO_KEEP) return [...group(members, routes).values()];
  return grouped.update(routes, (earlier) => {
    if (!earlier) return { members, objects: [...group(members, routes).values()] };
    const { items, positions, result } = earlier;
    const ofMembers = positionsIn(result.members, members);
    const changed = new Set(
      [
        ...[...itemsGone(items, positions), ...itemsNew(routes, positions)].map(({ member }) => member),
        ...itemsGone(result.members, ofMembers),
        ...itemsNew(members, ofMembers),
      ].map(({ object }) => object),
    );
    if (changed.size === 0) return { members, objects: result.objects };
    const again = group(
      members.filter(({ object }) => changed.has(object)),
      routes.filter(({ member }) => changed.has(member.object)),
    );
    return {
      members,
      objects: result.objects.filter(({ object }) => !changed.has(object)).concat([...again.values()]),
    };
  }).objects;
}

function group(members: readonly Member[], routes: readonly Route[]): Map<ObjectId, ObjectOnHost> {
  const byObject = new Map<ObjectId, { object: ObjectId; members: Member[]; routes: Route[] }>();
  for (const member of members) {
    const own = byObject.get(member.object);
    if (own) own.members.push(member);
    else byObject.set(member.object, { object: member.object, members: [member], routes: [] });
  }
  for (const route of routes) {
    const own = byObject.get(route.member.object);
    // The first `push` would reserve room for 16 more, and most objects have one route.
    if (own?.routes.length) own.routes.push(route);
    else if (own) own.routes = [route];
  }
  return byObject;
}

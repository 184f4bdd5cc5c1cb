/* Stands in for what the files name and do not hold, so that its absence hides no other problem. */
import { configMapKey, GATEWAY_GROUP, objectKey } from "../../api/index.ts";
import { type Fields, fieldsOf, integerOf, textOf } from "../../api/lenient.ts";
import { secretsOfSettings } from "../../dag/index.ts";
import { type ObjectId, objectId, splitObjectId } from "../../model/index.ts";
import { UNKNOWN_PORTS } from "../view.ts";
import type { World } from "./dry-run.ts";
import type { Reference } from "./references.ts";

/** No real object can have this name. */
const STAND_IN = "(assumed)";

export function standInFor(target: ObjectId, references: readonly Reference[], world: World): void {
  const { kind, namespace, name } = splitObjectId(target);
  const key = objectKey(namespace, name);
  if (kind === "Secret") world.assumeSecret(key);
  if (kind === "ConfigMap") world.assumeSecret(configMapKey(key));
  if (kind === "Service") world.unborn.add(key);
  const spec = specFor(target, references, world);
  if (spec) world.put({ kind, metadata: { namespace, name, uid: target }, spec });
}

function specFor(target: ObjectId, references: readonly Reference[], world: World): object | undefined {
  const { kind, namespace, name } = splitObjectId(target);
  const helper = (helperKind: string, scope: string): string => {
    standInFor(objectId(helperKind, scope, `${STAND_IN}${name}`), [], world);
    return `${STAND_IN}${name}`;
  };
  switch (kind) {
    case "Service":
      return { ports: portsFor(references) };
    case "ExtensionService":
      return { protocol: "h2c", services: [{ name: helper("Service", namespace), port: USUAL_PORT }] };
    case "GatewayParameters":
      return {};
    case "GatewayClass":
      return { controllerName: world.settings.gateway.controllerName };
    case "Gateway":
      return {
        gatewayClassName: helper("GatewayClass", ""),
        allowedListeners: OPEN,
        listeners: listenersFor(references),
      };
    case "ListenerSet":
      return { parentRef: { name: helper("Gateway", namespace) }, listeners: listenersFor(references) };
    default:
      return undefined;
  }
}

/** What the configuration names is the administrator's to supply. */
export function standInForSettings(world: World): void {
  const helpers = Object.values(world.settings.envoy.extensionServices).flatMap((helper) =>
    helper ? `ExtensionService/${helper.service}` : [],
  );
  for (const id of [...helpers, ...secretsOfSettings(world.settings).map((key) => `Secret/${key}`)]) {
    if (!world.objects.has(id)) standInFor(id, [], world);
  }
}

const USUAL_PORT = 80;

function portsFor(references: readonly Reference[]): Fields[] {
  const asked = references.flatMap(({ written: { port, healthPort, sectionName }, from }) => {
    const protocol = from.kind === "UDPRoute" ? "UDP" : "TCP";
    const { name, number = port } = fieldsOf(port);
    const named = textOf(sectionName ?? name);
    return [
      ...(named ? [{ name: named, port: 0, protocol }] : []),
      ...[number, healthPort].flatMap((one) =>
        integerOf(one) ? { name: `${one}`, port: one, protocol } : [],
      ),
    ];
  });
  return asked.length > 0 ? asked : [{ port: USUAL_PORT }];
}

const OPEN = { namespaces: { from: "All" } };
const PROTOCOLS: Readonly<Record<string, string>> = { TLSRoute: "TLS", TCPRoute: "TCP", UDPRoute: "UDP" };

/** One for each listener that is asked for, so that routes meet only where they would on the real Gateway. */
function listenersFor(references: readonly Reference[]): object[] {
  const listeners = new Map<string, object>();
  for (const {
    from,
    written: { sectionName, port },
  } of references.filter(({ from }) => from.kind.endsWith("Route"))) {
    const protocol = PROTOCOLS[from.kind] ?? "HTTP";
    const name = textOf(sectionName) ?? `${protocol}-${port}`;
    const tls = protocol === "TLS" ? { mode: "Passthrough" } : undefined;
    if (!listeners.has(name))
      listeners.set(name, {
        name,
        protocol,
        tls,
        port: port ?? UNKNOWN_PORTS + listeners.size,
        allowedRoutes: OPEN,
      });
  }
  return [...listeners.values()];
}

/** The kind of object that must allow a reference, if it needs leave. */
export function grantKindFor({ from, target }: Reference): string | undefined {
  const { kind, namespace } = splitObjectId(target);
  if (namespace === splitObjectId(from.id).namespace || !["Service", "Secret", "ConfigMap"].includes(kind))
    return undefined;
  if (String(from.stored.apiVersion).startsWith(GATEWAY_GROUP)) return "ReferenceGrant";
  return kind === "Secret" ? "TLSCertificateDelegation" : undefined;
}

export function standInForGrant(kind: string, { from, target }: Reference, world: World): void {
  const [user, { kind: lent, namespace, name }] = [splitObjectId(from.id), splitObjectId(target)];
  const spec =
    kind === "ReferenceGrant"
      ? {
          from: [{ group: GATEWAY_GROUP, kind: user.kind, namespace: user.namespace }],
          to: [{ group: "", kind: lent, name }],
        }
      : { delegations: [{ secretName: name, targetNamespaces: [user.namespace] }] };
  world.put({ kind, metadata: { namespace, name: `${STAND_IN}${from.id} ${target}` }, spec });
}

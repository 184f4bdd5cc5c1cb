/* Placeholders for objects that the files refer to and do not contain, so that their absence hides no other problem. */
import { configMapKey, GATEWAY_GROUP, objectKey, typeOfKind } from "../../api/index.ts";
import { type Fields, fieldsOf, integerOf, textOf } from "../../api/lenient.ts";
import { secretsOfSettings } from "../../dag/index.ts";
import { type ObjectId, objectId, splitObjectId } from "../../model/index.ts";
import { UNKNOWN_PORTS } from "../view.ts";
import type { DryRun } from "./dry-run.ts";
import type { Reference } from "./references.ts";

/** No real object can have this name. */
const PLACEHOLDER = "(assumed)";

export function addPlaceholder(target: ObjectId, references: readonly Reference[], dryRun: DryRun): void {
  const { kind, namespace, name } = splitObjectId(target);
  const key = objectKey(namespace, name);
  if (kind === "Secret") dryRun.assumeSecret(key);
  if (kind === "ConfigMap") dryRun.assumeSecret(configMapKey(key));
  if (kind === "Service") dryRun.awaitingEndpoints.add(key);
  const spec = specFor(target, references, dryRun);
  if (spec) dryRun.put({ kind, metadata: { namespace, name, uid: target }, spec });
}

function specFor(target: ObjectId, references: readonly Reference[], dryRun: DryRun): object | undefined {
  const { kind, namespace, name } = splitObjectId(target);
  const dependency = (dependencyKind: string, scope: string): string => {
    addPlaceholder(objectId(dependencyKind, scope, `${PLACEHOLDER}${name}`), [], dryRun);
    return `${PLACEHOLDER}${name}`;
  };
  switch (kind) {
    case "Service":
      return { ports: portsFor(references) };
    case "ExtensionService":
      return { protocol: "h2c", services: [{ name: dependency("Service", namespace), port: DEFAULT_PORT }] };
    case "GatewayParameters":
    case "RoutePolicy":
      return {};
    case "GatewayClass":
      return { controllerName: dryRun.settings.gateway.controllerName };
    case "Gateway":
      return {
        gatewayClassName: dependency("GatewayClass", ""),
        allowedListeners: OPEN,
        listeners: listenersFor(references),
      };
    case "ListenerSet":
      return { parentRef: { name: dependency("Gateway", namespace) }, listeners: listenersFor(references) };
    default:
      return undefined;
  }
}

/** The administrator supplies the objects that the configuration names, so they are assumed to exist. */
export function addSettingsPlaceholders(dryRun: DryRun): void {
  const extensionServices = Object.values(dryRun.settings.envoy.extensionServices).flatMap((use) =>
    use ? `ExtensionService/${use.service}` : [],
  );
  const secrets = secretsOfSettings(dryRun.settings).map((key) => `Secret/${key}`);
  for (const id of [...extensionServices, ...secrets]) {
    if (!dryRun.objects.has(id)) addPlaceholder(id, [], dryRun);
  }
}

const DEFAULT_PORT = 80;

function portsFor(references: readonly Reference[]): Fields[] {
  const ports = references.flatMap(({ written: { port, healthPort, sectionName }, from }) => {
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
  return ports.length > 0 ? ports : [{ port: DEFAULT_PORT }];
}

const OPEN = { namespaces: { from: "All" } };
const PROTOCOLS: Readonly<Record<string, string>> = { TLSRoute: "TLS", TCPRoute: "TCP", UDPRoute: "UDP" };

/** One listener for each that a parentRef names, so that routes conflict only where they would on the real Gateway. */
function listenersFor(references: readonly Reference[]): object[] {
  const listeners = new Map<string, object>();
  for (const { from, written } of references.filter((one) => one.from.kind.endsWith("Route"))) {
    const { sectionName, port } = written;
    const protocol = PROTOCOLS[from.kind] ?? "HTTP";
    const name = textOf(sectionName) ?? `${protocol}-${port}`;
    const tls = protocol === "TLS" ? { mode: "Passthrough" } : undefined;
    const number = port ?? UNKNOWN_PORTS + listeners.size;
    if (!listeners.has(name)) listeners.set(name, { name, protocol, tls, port: number, allowedRoutes: OPEN });
  }
  return [...listeners.values()];
}

/** The kind of grant that a cross-namespace reference needs, if it needs one. */
export function grantKindFor({ from, target }: Reference): string | undefined {
  const { kind, namespace } = splitObjectId(target);
  if (namespace === splitObjectId(from.id).namespace || !["Service", "Secret", "ConfigMap"].includes(kind))
    return undefined;
  const isServerOfPolicy = from.kind === "RoutePolicy" && kind === "Service";
  if (isServerOfPolicy || String(from.stored.apiVersion).startsWith(GATEWAY_GROUP)) return "ReferenceGrant";
  return kind === "Secret" ? "TLSCertificateDelegation" : undefined;
}

export function addPlaceholderGrant(kind: string, { from, target }: Reference, dryRun: DryRun): void {
  const [user, { kind: targetKind, namespace, name }] = [splitObjectId(from.id), splitObjectId(target)];
  const spec =
    kind === "ReferenceGrant"
      ? {
          from: [{ group: typeOfKind(user.kind)?.group, kind: user.kind, namespace: user.namespace }],
          to: [{ group: "", kind: targetKind, name }],
        }
      : { delegations: [{ secretName: name, targetNamespaces: [user.namespace] }] };
  dryRun.put({ kind, metadata: { namespace, name: `${PLACEHOLDER}${from.id} ${target}` }, spec });
}

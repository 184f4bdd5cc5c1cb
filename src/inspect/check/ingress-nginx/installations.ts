/* Finds each installation of ingress-nginx in a cluster, and reads its flags. */
import { type Fields, fieldsOf, itemsOf, readMeta, textOf } from "../../../api/index.ts";
import { parseFlag } from "../../../dag/index.ts";
import { idOf, type ObjectId } from "../../../model/index.ts";

export interface Installation {
  /** Its Deployment or DaemonSet. Absent if only an IngressClass, or the configuration, shows that there is one. */
  readonly workload?: ObjectId;
  /** The empty string stands for no class. */
  readonly classes: readonly string[];
  /** By name, without the dashes. */
  readonly flags: ReadonlyMap<string, string>;
}

const DEFAULT_CONTROLLER = "k8s.io/ingress-nginx";

/** `workloads` and `ingressClasses` are raw objects. */
export function findInstallations(
  workloads: readonly Fields[],
  ingressClasses: readonly Fields[],
): Installation[] {
  const classesOf = (controller: string): string[] =>
    ingressClasses.flatMap((raw) => (fieldsOf(raw.spec).controller === controller ? readMeta(raw).name : []));
  const running = workloads.flatMap((raw): Installation[] => {
    const flags = flagsOf(raw);
    if (!flags) return [];
    const classes = [
      ...classesOf(flags.get("controller-class") ?? DEFAULT_CONTROLLER),
      flags.get("ingress-class") ?? "nginx",
      ...(isOn(flags, "watch-ingress-without-class") ? [""] : []),
    ];
    return [
      { workload: idOf({ kind: String(raw.kind), ...readMeta(raw) }), classes: [...new Set(classes)], flags },
    ];
  });
  const others = classesOf(DEFAULT_CONTROLLER).filter(
    (name) => !running.some(({ classes }) => classes.includes(name)),
  );
  return others.length > 0 ? [...running, { classes: others, flags: new Map() }] : running;
}

export function isOn(flags: Installation["flags"], name: string): boolean {
  return parseFlag(flags.get(name) ?? "") ?? false;
}

/** Undefined if the workload does not run ingress-nginx. */
function flagsOf(workload: Fields): Map<string, string> | undefined {
  const containers = itemsOf(fieldsOf(fieldsOf(fieldsOf(workload.spec).template).spec).containers).map(
    fieldsOf,
  );
  const container = containers.find(isController);
  if (!container) return undefined;
  const variables = variablesOf(container, readMeta(workload).namespace);
  const words = wordsOf(container).map((word) =>
    word.replace(/\$\((\w+)\)/g, (written, name: string) => variables.get(name) ?? written),
  );
  return new Map(
    words.flatMap((word, index) => {
      const [, name, value] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
      const next = words[index + 1];
      return name
        ? [[name, value ?? (next === undefined || next.startsWith("-") ? "true" : next)] as const]
        : [];
    }),
  );
}

function isController(container: Fields): boolean {
  return (
    wordsOf(container).some((word) => word.endsWith("/nginx-ingress-controller")) ||
    /(^|\/)ingress-nginx\/controller(-chroot)?([:@]|$)/.test(textOf(container.image) ?? "")
  );
}

function wordsOf({ command, args }: Fields): string[] {
  return [...itemsOf(command), ...itemsOf(args)].flatMap((word) => textOf(word) ?? []);
}

/** Those that are known without a Pod, such as `POD_NAMESPACE`. */
function variablesOf({ env }: Fields, namespace: string): Map<string, string> {
  const entries = itemsOf(env)
    .map(fieldsOf)
    .flatMap(({ name, value, valueFrom }) => {
      const isNamespace = fieldsOf(fieldsOf(valueFrom).fieldRef).fieldPath === "metadata.namespace";
      const text = isNamespace ? namespace : textOf(value);
      return text === undefined ? [] : [[String(name), text] as const];
    });
  return new Map([["POD_NAMESPACE", namespace], ...entries]);
}

/* Finds the installations in a cluster, by the settings that their leaders publish. */
import { type Fields, objectKey, readMeta, resources } from "../../api/index.ts";
import type { Settings } from "../../config/index.ts";
import { type Published, readPublished, SETTINGS_LABEL, settingsName } from "../../config/published.ts";
import { LEFT_TO_OTHERS } from "../../dag/index.ts";
import { listSome } from "../../status/budget.ts";
import { errorMessage, UserError } from "../../telemetry/errors.ts";
import { FORBIDDEN, type ObjectSource } from "../object-reader.ts";
import { type Installation, namespaceOf, writersOf } from "./installation.ts";
import { Leaders } from "./leaders.ts";

/** The chart puts this on its IngressClass. */
const INSTALLATION_ANNOTATION = "bulkhead.dev/installation";

export interface Search {
  /** Only the installation with this `namespace/name`. */
  readonly installation?: string | undefined;
  /** Only those in this namespace. */
  readonly controllerNamespace?: string | undefined;
  /** Applies the user's own flags. Without an argument, to the defaults. */
  settingsOf(published?: Published): Settings;
}

export interface Discovery {
  readonly installations: readonly Installation[];
  /** What could not be learnt, and why. */
  readonly notes: readonly string[];
}

/** `answered` are objects whose status may name the installation that wrote it. */
export async function discover(
  source: ObjectSource,
  search: Search,
  answered: readonly Fields[] = [],
): Promise<Discovery> {
  const { names, notes, whyNone } = await findNames(source, search, answered);
  const results = await Promise.all(names.map((name) => load(source, name, search)));
  const failures = results.filter((result) => typeof result === "string");
  if (search.installation && failures.length > 0) throw new UserError(failures.join("; "));
  const installations = results.filter((result) => typeof result !== "string");
  const unknown =
    installations.length === 0
      ? [
          `could not learn the controller's settings, so defaults and your flags apply: ${failures.join("; ") || whyNone}`,
        ]
      : failures.map((failure) => `could not learn one installation's settings: ${failure}`);
  return { installations, notes: [...unknown, ...notes] };
}

/** Settings outlive an uninstall, so an installation with no leader counts only if none has one. */
export async function discoverRunning(source: ObjectSource, search: Search): Promise<Discovery> {
  const { installations, notes } = await discover(source, search);
  const leaders = await Promise.all(installations.map(({ name }) => new Leaders(source).read(name)));
  const stopped = installations.filter((_one, index) => leaders[index]?.isRunning === false);
  const areAllStopped = stopped.length === installations.length;
  const outcome = areAllStopped ? "its last settings apply" : "it is left out";
  return {
    installations: installations.filter((one) => areAllStopped || !stopped.includes(one)),
    notes: [...notes, ...stopped.map(({ name }) => `Bulkhead ${name} has no leader, so ${outcome}`)],
  };
}

async function findNames(
  source: ObjectSource,
  { installation, controllerNamespace: namespace }: Search,
  answered: readonly Fields[],
): Promise<{ names: string[]; notes: string[]; whyNone: string }> {
  if (installation) return { names: [installation], notes: [], whyNone: "" };
  const [classes, configMaps] = await Promise.all([
    source.list(resources.ingressClass),
    source.list(resources.configMap, namespace, SETTINGS_LABEL),
  ]);
  const wanted = (names: string[]): string[] =>
    [...new Set(names)].filter((name) => !namespace || namespaceOf(name) === namespace).sort();
  const ofClasses = wanted(classes === FORBIDDEN ? [] : classes.flatMap(namedByClass));
  const others = wanted(
    configMaps === FORBIDDEN ? answered.flatMap(writersOf) : configMaps.flatMap(publisherOf),
  );
  const where = namespace ? `namespace ${namespace}` : "all namespaces";
  const whyNone =
    configMaps === FORBIDDEN
      ? `you may not list ConfigMaps in ${where}, and no IngressClass that you may read names an installation`
      : `no leader has published any in ${where}; Bulkhead is not running, is a shadow, or is an older release`;
  // Any team can make such a ConfigMap in its own namespace, but only an administrator makes an IngressClass.
  if (namespace || ofClasses.length === 0)
    return { names: wanted([...ofClasses, ...others]), notes: [], whyNone };
  const ignored = others.filter((name) => !ofClasses.includes(name));
  const note = `ignored the settings of ${listSome(ignored, 3)}, which no IngressClass names; --installation uses them`;
  const notes = ignored.length > 0 ? [note] : [];
  return { names: ofClasses, notes, whyNone };
}

function namedByClass(ingressClass: Fields): string[] {
  const name = readMeta(ingressClass).annotations[INSTALLATION_ANNOTATION];
  return name?.split("/").length === 2 ? [name] : [];
}

function publisherOf(configMap: Fields): string[] {
  const { namespace, name } = readMeta(configMap);
  const suffix = settingsName("");
  return name.endsWith(suffix) ? [objectKey(namespace, name.slice(0, -suffix.length))] : [];
}

/** Returns a text that says why, if it cannot. */
async function load(source: ObjectSource, name: string, search: Search): Promise<Installation | string> {
  const [namespace, lease = ""] = name.split("/");
  const configMap = `ConfigMap ${settingsName(name)}`;
  const raw = await source.get(resources.configMap, namespace, settingsName(lease));
  if (raw === FORBIDDEN) return `you may not read ${configMap}`;
  if (!raw) return `${configMap} does not exist, so no leader of ${name} has published its settings`;
  const published = readPublished(raw);
  if (!published) return `${configMap} is damaged`;
  try {
    const leftToOthers = LEFT_TO_OTHERS.find((one) => one === published.leftToOthers);
    return { name, published, leftToOthers, settings: search.settingsOf(published) };
  } catch (cause) {
    // Whatever one ConfigMap holds, the others must still be read.
    return `${configMap} is from release ${published.version}, and this command cannot use it (${errorMessage(cause)})`;
  }
}

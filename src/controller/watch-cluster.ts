import { GATEWAY_GROUP, RECORD_LABEL, type RecordOwner, readRecordOwner, resources } from "../api/index.ts";
import { fieldsOf, textOf } from "../api/lenient.ts";
import {
  bareName,
  INSTALLATION,
  type Kind,
  listedKinds,
  NOW,
  recordEntry,
  type Stage,
  secretsOfSettings,
} from "../dag/index.ts";
import { type Access, inform } from "../kube/index.ts";
import { loadSelfSigned } from "./default-certificate.ts";
import { DefaultClassChoice } from "./default-classes.ts";
import type { Watches } from "./watches.ts";

/** The time only decides whether a certificate is reported as expired. */
const CLOCK_PERIOD = 60_000;

const GATEWAY_CRDS = listedKinds.flatMap(({ type: { group, plural } }) =>
  group === GATEWAY_GROUP ? `${plural}.${group}` : [],
);

interface ClusterObserver {
  /** Called with each Fall Back record's ConfigMap as it enters the inputs, or with undefined once it is deleted. */
  onRecord(owner: RecordOwner, configMap: unknown): void;
  /** Called once, when GatewayClasses can first be read. That may be long after the start. */
  onGatewayApi(): void;
}

/** Keeps every input up to date. Resolves once all that can be read is listed, and the Secrets in use are read. */
export async function watchCluster(watches: Watches, observer: ClusterObserver): Promise<void> {
  const { inputs, settings } = watches.options;
  const tick = (): void => watches.set(inputs.clock, NOW, Date.now());
  tick();
  setInterval(tick, CLOCK_PERIOD).unref();

  const secretsListed = watches.secrets.watch();
  watches.secrets.admit("the configuration", secretsOfSettings(settings), () => undefined);
  let gatewayApiListed: Promise<void> | undefined;
  const onClassAccess = (access: Access): void => {
    if (access !== "readable" || gatewayApiListed) return;
    gatewayApiListed = watchGatewayApi(watches);
    observer.onGatewayApi();
  };
  await Promise.all([
    secretsListed,
    ...kindsOf("start").map((kind) =>
      watches.watch(kind, kind.type === resources.gatewayClass ? onClassAccess : undefined),
    ),
    watchRecords(watches, observer),
    settleDefaultClasses(watches),
  ]);
  // After the lists, which wait for the API server.
  await loadSelfSigned(watches);
  await gatewayApiListed;
  await watches.secrets.idle();
}

async function settleDefaultClasses(watches: Watches): Promise<void> {
  const { inputs, settings, ownNamespace } = watches.options;
  if (settings.routing.unclassedIngresses !== "auto") return;
  const choice = new DefaultClassChoice(watches.context, settings, ownNamespace);
  watches.set(inputs.leftToOthers, INSTALLATION, await choice.settle());
}

function kindsOf(stage: Stage): Kind[] {
  return listedKinds.filter((kind) => kind.stage === stage);
}

async function watchGatewayApi(watches: Watches): Promise<void> {
  await Promise.all([
    watchReleases(watches),
    ...kindsOf("gatewayPolicies").map((kind) => watches.watch(kind)),
  ]);
  await watches.entered();
  await Promise.all(kindsOf("gatewayRoutes").map((kind) => watches.watch(kind)));
}

function watchReleases(watches: Watches): Promise<void> {
  const selection = {
    type: resources.crd,
    metadataOnly: true,
    onAccess: watches.noteAccess(resources.crd.kind),
  };
  return inform(watches.context, selection, (key, raw) => {
    if (!GATEWAY_CRDS.includes(bareName(key))) return;
    const release = fieldsOf(fieldsOf(fieldsOf(raw).metadata).annotations)[`${GATEWAY_GROUP}/bundle-version`];
    watches.set(
      watches.options.inputs.gatewayReleases,
      key,
      raw === undefined ? undefined : (textOf(release) ?? "unknown"),
    );
  });
}

function watchRecords(watches: Watches, { onRecord }: ClusterObserver): Promise<void> {
  const { inputs, ownNamespace: namespace } = watches.options;
  /** By the key of the record's ConfigMap. */
  const owners = new Map<string, RecordOwner>();
  const selection = {
    type: resources.configMap,
    namespace,
    labelSelector: RECORD_LABEL,
    onAccess: watches.noteAccess("ConfigMap"),
  };

  return inform(watches.context, selection, (key, raw) => {
    const owner = raw === undefined ? owners.get(key) : readRecordOwner(raw);
    if (!owner) return;
    if (raw === undefined) owners.delete(key);
    else owners.set(key, owner);

    const entry = recordEntry(inputs, owner, raw);
    if (!entry) return;
    watches.secrets.admit(`record ${key}`, entry.secrets, () => {
      watches.set(entry.input, owner.uid, entry.record, owner.namespace);
      onRecord(owner, raw);
    });
  });
}

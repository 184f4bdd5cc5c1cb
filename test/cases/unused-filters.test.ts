/* What a request pays for on a route that has no policy. */
import { expect, test } from "vitest";
import { MANAGER } from "../../src/envoy/listeners/connection-manager.ts";
import { unpack } from "../../src/inspect/explain/resources.ts";
import { decode } from "../../src/proto/index.ts";
import { resourceMessages } from "../../src/proto/resource.ts";
import { root, route, service } from "../cluster/objects.ts";
import { Offline } from "../support/offline.ts";

const { pipeline } = new Offline([
  service("web/a"),
  root("web/site", "site.test", { routes: [route("/", "a")] }),
]);
const decoded = (type: "listener" | "routes") =>
  pipeline.translation.resources
    .flatMap((table) => [...table.entries()])
    .flatMap(([, resource]) => (resource.type === type ? decode(resourceMessages[type], resource.body) : []));
const listener = decoded("listener").find(({ name }) => name === "ingress_http");
const manager = unpack(MANAGER, listener.filter_chains[0].filters);

test("a plain route runs three filters, and enables no other", () => {
  expect(manager.http_filters.flatMap(({ name, disabled }) => (disabled ? [] : name))).toEqual([
    "envoy.filters.http.compressor",
    "bulkhead.request_trailers",
    "envoy.filters.http.router",
  ]);
  const [host] = decoded("routes").flatMap(({ virtual_hosts = [] }) => virtual_hosts);
  expect(host.typed_per_filter_config).toBeUndefined();
  expect(host.routes).toEqual([
    {
      name: 'HTTPProxy/web/site" "spec.routes[0]',
      match: { prefix: "/" },
      route: { cluster: expect.any(String) },
    },
  ]);
});

test("one regex runs for each of a request's headers", () => {
  const mutations = manager.early_header_mutation_extensions.flatMap(
    (one) =>
      unpack("envoy.extensions.http.early_header_mutation.header_mutation.v3.HeaderMutation", [one])
        .mutations,
  );
  expect(mutations.filter(({ remove_on_match }) => remove_on_match)).toHaveLength(1);
});

/* Simulated Envoys: each subscribes as a real one would for HTTP hosts, and ACKs everything. Takes an address and a count. */
import { credentials, makeGenericClientConstructor } from "@grpc/grpc-js";
import { serviceDefinition, typeUrl } from "../../src/proto/index.ts";
import { resourceMessages } from "../../src/proto/resource.ts";

const Client = makeGenericClientConstructor(
  serviceDefinition("envoy.service.discovery.v3.AggregatedDiscoveryService"),
  "ads",
);
const { cluster, endpoints, listener, scope, routes } = Object.fromEntries(
  Object.entries(resourceMessages).map(([type, name]) => [type, typeUrl(name)]),
);

/** Resolves once it has the route tables. */
function simulate(address: string, id: string): Promise<void> {
  const client = new Client(address, credentials.createInsecure(), {
    "grpc.use_local_subchannel_pool": 1,
    "grpc.max_receive_message_length": -1,
  });
  const call = client.DeltaAggregatedResources();
  const asked = new Set([cluster]);
  const ask = (type_url: string): unknown =>
    asked.has(type_url) || (asked.add(type_url) && call.write({ type_url }));
  call.write({ type_url: cluster, node: { id, user_agent_version: "simulated" } });
  return new Promise((resolve) => {
    call.on("data", ({ type_url, nonce, resources = [] }) => {
      const names = resources.map(({ name }) => name);
      if (type_url === cluster)
        call.write({
          type_url: endpoints,
          resource_names_subscribe: names.map((name) => name.replace(/\/80\/\w+$/, "/main")),
        });
      if (type_url === scope) call.write({ type_url: routes, resource_names_subscribe: names });
      call.write({ type_url, response_nonce: nonce });
      if (type_url === endpoints) ask(listener);
      if (type_url === listener) ask(scope);
      if (type_url === routes) resolve();
    });
  });
}

const [address, count] = process.argv.slice(2);
for (let n = 0; n < Number(count); n++) await simulate(address, `simulated-${n}`);
console.log("connected");

import { stringify } from "yaml";
import { z } from "zod";
import { contourConfigurationSpec, contourConfigurationStatus } from "./contour-configuration.ts";
import { delegationSpec, delegationStatus } from "./delegation.ts";
import { extensionServiceSpec, extensionServiceStatus } from "./extension-service.ts";
import { gatewayParametersSpec } from "./gateway/parameters.ts";
import { hostGrantSpec, hostGrantStatus } from "./host-grant.ts";
import { httpProxySpec } from "./httpproxy/spec.ts";
import { httpProxyStatus } from "./httpproxy/status.ts";
import { type ResourceType, resources } from "./resources.ts";
import { routePolicySpec } from "./route-policy/spec.ts";
import { routePolicyStatus } from "./route-policy/status.ts";

interface CustomKind {
  readonly resource: ResourceType;
  readonly description: string;
  readonly shortNames: readonly string[];
  readonly spec: z.ZodType;
  readonly status?: z.ZodType;
  readonly columns?: readonly { readonly name: string; readonly jsonPath: string }[];
  readonly isClusterWide?: boolean;
}

const kinds: readonly CustomKind[] = [
  {
    resource: resources.httpProxy,
    description: "Routes for one host, or a part of them that another HTTPProxy includes.",
    shortNames: ["proxy", "proxies"],
    spec: httpProxySpec,
    status: httpProxyStatus.default({
      currentStatus: "NotReconciled",
      description: "Waiting for controller",
      // Without this field, Helm and Flux treat an object as ready before the controller has seen it.
      observedGeneration: -1,
    }),
    columns: [
      { name: "FQDN", jsonPath: ".spec.virtualhost.fqdn" },
      { name: "TLS Secret", jsonPath: ".spec.virtualhost.tls.secretName" },
      { name: "Status", jsonPath: ".status.currentStatus" },
      { name: "Routes", jsonPath: ".status.routes.score" },
      { name: "Ready", jsonPath: '.status.conditions[?(@.type=="Ready")].status' },
      { name: "Status Description", jsonPath: ".status.description" },
    ],
  },
  {
    resource: resources.delegation,
    description: "Lets other namespaces use Secrets of this one.",
    shortNames: ["tlscerts"],
    spec: delegationSpec,
    status: delegationStatus.optional(),
  },
  {
    resource: resources.extensionService,
    description: "A server that Envoy calls: for authorization, rate limits, traces or access logs.",
    shortNames: ["extensionservice", "extensionservices"],
    spec: extensionServiceSpec.optional(),
    status: extensionServiceStatus.default({ observedGeneration: -1 }),
    columns: ["Valid", "Ready"].map((name) => ({
      name,
      jsonPath: `.status.conditions[?(@.type=="${name}")].status`,
    })),
  },
  {
    resource: resources.contourConfiguration,
    description: "An alternative to the configuration file. It is read once, at startup.",
    shortNames: ["contourconfig"],
    spec: contourConfigurationSpec,
    status: contourConfigurationStatus.optional(),
  },
  {
    resource: resources.gatewayParameters,
    description:
      "How the Envoys of a Gateway are run. A GatewayClass or a Gateway names it, and reports any error in its own status.",
    shortNames: ["gwparams"],
    spec: gatewayParametersSpec.optional(),
  },
  {
    resource: resources.hostGrant,
    description: "Gives host names to namespaces. No object of another namespace may use them.",
    shortNames: ["hgrant"],
    isClusterWide: true,
    spec: hostGrantSpec,
    status: hostGrantStatus.optional(),
    columns: [
      { name: "Hostnames", jsonPath: ".spec.hostnames" },
      { name: "Namespaces", jsonPath: ".spec.namespaces" },
      { name: "Accepted", jsonPath: '.status.conditions[?(@.type=="Accepted")].status' },
    ],
  },
  {
    resource: resources.routePolicy,
    description: "Access controls and traffic policies for the routes of any API.",
    shortNames: ["rpol"],
    spec: routePolicySpec,
    status: routePolicyStatus.default({ observedGeneration: -1 }),
    columns: [
      { name: "Kind", jsonPath: ".spec.targetRefs[0].kind" },
      { name: "Target", jsonPath: ".spec.targetRefs[0].name" },
      ...["Accepted", "Ready"].map((name) => ({
        name,
        jsonPath: `.status.conditions[?(@.type=="${name}")].status`,
      })),
    ],
  },
];

export function customResourceDefinitions(): object[] {
  return kinds.map(definitionOf);
}

/** The schema of one of our kinds, without its status. */
export function schemaOfKind(name: string): object | undefined {
  const kind = kinds.find(({ resource }) => resource.kind === name);
  return kind && structuralSchema({ ...kind, status: undefined });
}

/** All the definitions as one YAML stream. */
export function crdsAsYaml(): string {
  return [...crdFiles().values()].join("");
}

/** What `deploy/crds` holds, by file name. */
export function crdFiles(): Map<string, string> {
  return new Map(kinds.map((kind) => [`${kind.resource.plural}.yaml`, yamlDocument(definitionOf(kind))]));
}

function yamlDocument(definition: object): string {
  // kubectl reads YAML 1.1, where more bare words are booleans and numbers.
  const body = stringify(definition, { version: "1.1", aliasDuplicateObjects: false, lineWidth: 0 });
  return `---\n# Generated from src/api by \`npm run generate:deploy\`.\n${body}`;
}

function definitionOf(customKind: CustomKind): object {
  const { resource, shortNames, columns } = customKind;
  const { group, version, kind, plural } = resource;
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames },
      scope: customKind.isClusterWide ? "Cluster" : "Namespaced",
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          ...(customKind.status && { subresources: { status: {} } }),
          ...(columns && {
            additionalPrinterColumns: columns.map((column) => ({ ...column, type: "string" })),
          }),
          schema: { openAPIV3Schema: structuralSchema(customKind) },
        },
      ],
    },
  };
}

function structuralSchema({ description, spec, status }: CustomKind): object {
  const object = z.object({
    apiVersion: z.string().optional(),
    kind: z.string().optional(),
    metadata: z.object({}),
    spec,
    ...(status && { status }),
  });
  return z.toJSONSchema(object.describe(description), {
    target: "openapi-3.0",
    // As input, a field with a default is not required.
    io: "input",
    override: ({ jsonSchema }) => {
      // int-or-string is the only union of types that a CRD may have, and only in exactly this form.
      if (jsonSchema["x-kubernetes-int-or-string"])
        jsonSchema.anyOf = [{ type: "integer" }, { type: "string" }];
      if (jsonSchema.properties && Object.keys(jsonSchema.properties).length === 0) {
        delete jsonSchema.properties;
      }
    },
  });
}

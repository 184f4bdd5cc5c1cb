/* Header edits that several families make to one route. */
import type { HeaderEdits, HeaderPolicy, HeaderValue, Policy, Route } from "../../../model/index.ts";

/** Where both edit a header, `more` wins. */
export function withHeaders(policy: Policy, more: HeaderPolicy | undefined): Policy {
  if (!more) return policy;
  const { headers = {} } = policy;
  const [request, response] = [
    joined(headers.request, more.request),
    joined(headers.response, more.response),
  ];
  return { ...policy, headers: { ...headers, ...more, request, response } };
}

function joined(first: HeaderEdits | undefined, second: HeaderEdits | undefined): HeaderEdits | undefined {
  if (!first || !second) return first ?? second;
  const replaced = new Set([...second.set.map(({ name }) => name), ...second.remove]);
  return {
    set: [...first.set.filter(({ name }) => !replaced.has(name)), ...second.set],
    add: [...(first.add ?? []).filter(({ name }) => !replaced.has(name)), ...(second.add ?? [])],
    remove: [...new Set([...first.remove, ...second.remove])],
  };
}

/** Sets one header. Its name must be in lower case. */
export function setting(name: string, value: HeaderValue | string): HeaderEdits {
  return { set: [{ name, value: typeof value === "string" ? [{ text: value }] : value }], remove: [] };
}

export function editingHeaders(route: Route, more: HeaderPolicy | undefined): Route {
  return { ...route, policy: withHeaders(route.policy, more) };
}

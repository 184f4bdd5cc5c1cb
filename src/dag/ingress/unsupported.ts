/* ingress-nginx's access controls that we cannot enforce. Their values are never quoted: one may hold a credential. */
import type { Annotations } from "../../api/index.ts";
import { nginx, type Parser } from "./parser.ts";

type IsOn = (value: string, annotations: Annotations) => boolean;

interface Unsupported {
  readonly names: readonly string[];
  readonly isOn: IsOn;
  readonly advice: string;
  /** In ingress-nginx it protects the paths of the host's other Ingresses too. */
  readonly isHostWide?: boolean;
}

const always: IsOn = () => true;
/** Any value that is not plainly "off" counts, so that a typo fails closed. */
const unlessOff: IsOn = (value) => !/^(off|false|f|0)$/i.test(value);
const verifiesClients: IsOn = (_value, annotations) =>
  !nginx("auth-tls-verify-client").some((name) => annotations[name] === "off");

const UNSUPPORTED: readonly Unsupported[] = [
  {
    names: nginx("auth-type", "auth-secret", "auth-url", "auth-signin", "auth-snippet"),
    isOn: always,
    advice: "use an HTTPProxy's authorization",
  },
  {
    names: nginx("auth-tls-secret", "auth-tls-verify-client", "auth-tls-match-cn"),
    isOn: verifiesClients,
    advice: "use an HTTPProxy's tls.clientValidation",
    isHostWide: true,
  },
  { names: nginx("proxy-ssl-verify"), isOn: unlessOff, advice: "use an HTTPProxy's validation" },
  {
    names: nginx("limit-rps", "limit-rpm", "limit-connections"),
    isOn: unlessOff,
    advice: "use an HTTPProxy's rateLimitPolicy",
  },
  {
    names: nginx("enable-modsecurity", "enable-owasp-core-rules", "modsecurity-snippet"),
    isOn: unlessOff,
    advice: "put a web application firewall in front",
  },
  {
    names: nginx("configuration-snippet"),
    isOn: mayControlAccess,
    advice: "write its rules in an HTTPProxy",
  },
  {
    names: nginx("server-snippet"),
    isOn: mayControlAccess,
    advice: "write its rules in an HTTPProxy",
    isHostWide: true,
  },
];

/** The directives that only edit a response's headers or set a request's. Emptying one may keep out a forged identity. */
const HARMLESS =
  /^(?:(?:more_set_headers|more_clear_headers|add_header|proxy_hide_header|expires)\s[^{}]*|(?:proxy|grpc)_set_header\s+\S+\s+[^\s{}][^{}]*)?$/;

export function mayControlAccess(snippet: string): boolean {
  // A quote or a # means something only at the start of a word.
  const bare = snippet.replace(/(?<!\S)(?:"[^"\\]*"|'[^'\\]*'|#.*)/g, (token) =>
    token.startsWith("#") || token.length === 2 ? "" : "text",
  );
  return /\\/.test(bare) || !bare.split(";").every((directive) => HARMLESS.test(directive.trim()));
}

/** Those that are written and switched on. */
export function unsupportedIn(annotations: Annotations): (Unsupported & { readonly name: string })[] {
  return UNSUPPORTED.flatMap((control) =>
    control.names.flatMap((name) => {
      const value = annotations[name]?.trim();
      return value && control.isOn(value, annotations) ? [{ name, ...control }] : [];
    }),
  );
}

/** The name of one that protects the whole host, if there is any. */
export function hostWideIn(annotations: Annotations): string | undefined {
  return unsupportedIn(annotations).find(({ isHostWide }) => isHostWide)?.name;
}

export const parseUnsupported: Parser = (annotations, _context, findings) => {
  for (const { name, advice } of unsupportedIn(annotations))
    findings
      .at(name)
      .error(
        "IngressError/UnsupportedAccessControl",
        `may control access, and Bulkhead cannot enforce it; ${advice}, and remove the annotation`,
      );
  return {};
};

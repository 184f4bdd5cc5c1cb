/* Names and addresses that lead to Envoy's own Pod, where its admin pages are, or to the node's metadata service. */
import { BlockList, isIP } from "node:net";

const OWN_ADDRESSES = new BlockList();
OWN_ADDRESSES.addSubnet("0.0.0.0", 8);
OWN_ADDRESSES.addSubnet("127.0.0.0", 8);
OWN_ADDRESSES.addSubnet("169.254.0.0", 16);
OWN_ADDRESSES.addSubnet("::", 127, "ipv6");

const OWN_NAMES =
  /^$|(^|\.)localhost$|^(localhost6?\.localdomain6?|localhost6|local\.projectcontour\.io|ip6-(localhost|loopback))$/;

/** `host` is a name in lower case, or an address. */
export function isOwnMachine(host: string): boolean {
  if (isIP(host) === 6) return OWN_ADDRESSES.check(host, "ipv6");
  // A resolver reads 2130706433 and 0x7f.1 as addresses too.
  const address = URL.canParse(`http://${host}`) ? new URL(`http://${host}`).hostname : "0.0.0.0";
  return OWN_NAMES.test(host.replace(/\.$/, "")) || (isIP(address) === 4 && OWN_ADDRESSES.check(address));
}

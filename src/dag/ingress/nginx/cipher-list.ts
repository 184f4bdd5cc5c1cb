/* OpenSSL's cipher lists, such as `ECDHE+AESGCM:!SHA1`, as a choice among the suites that the administrator allows. */

/** The words of that syntax which stand for a suite. */
function wordsFor(suite: string): string[] {
  const has = (part: RegExp, ...words: string[]): string[] => (part.test(suite) ? words : []);
  return [
    ...[suite, "ALL", "DEFAULT", "HIGH"],
    ...has(/^ECDHE/, "ECDHE", "EECDH", "ECDH", "kECDHE", "kEECDH"),
    ...has(/ECDSA/, "ECDSA", "aECDSA"),
    ...has(/-RSA-|^AES/, "aRSA"),
    ...has(/^AES/, "RSA", "kRSA"),
    ...has(/AES128/, "AES", "AES128"),
    ...has(/AES256/, "AES", "AES256"),
    ...has(/GCM/, "AESGCM"),
    ...has(/CHACHA20/, "CHACHA20"),
    ...has(/-SHA$/, "SHA", "SHA1", "CBC"),
    ...has(/GCM|CHACHA20/, "TLSv1.2"),
  ];
}

/** `allowed` is in BoringSSL's form, where `[A|B]` are equally preferred. The result is in the order of preference. */
export function selectCiphers(list: string, allowed: readonly string[]): string[] {
  let available = allowed.flatMap((entry) => entry.match(/[\w-]+/g) ?? []);
  let chosen: string[] = [];
  for (const term of list.split(/[:, ]+/)) {
    const operator = /^[-!+]/.exec(term)?.[0] ?? "";
    const words = term.slice(operator.length).split("+");
    const isMeant = (suite: string): boolean => words.every((word) => wordsFor(suite).includes(word));
    const others = chosen.filter((suite) => !isMeant(suite));
    if (operator === "!") available = available.filter((suite) => !isMeant(suite));
    if (operator === "") chosen = [...new Set([...chosen, ...available.filter(isMeant)])];
    else chosen = operator === "+" ? [...others, ...chosen.filter(isMeant)] : others;
  }
  return chosen;
}

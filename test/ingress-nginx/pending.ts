/** The recorded scenarios whose annotations are not served yet. They are replayed and counted, and may differ. */
export const PENDING: readonly string[] = [
  // IP lists
  "ip-lists",
  // IP lists or basic auth
  "satisfy",
  // Forward auth
  "auth-url",
  "auth-signin",
  // Basic auth, CORS and IP lists
  "guard-order",
];

/* A model of how common backends read a request's path. */
import { posix } from "node:path";

const decoded = (path: string) =>
  path.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number(`0x${hex}`)));
const withoutParameters = (path: string) => path.replace(/;[^/]*/g, "");

export const READINGS: Record<string, (path: string) => string> = {
  asSent: (path) => path,
  python: (path) => posix.normalize(decoded(path)),
  nodeUrl: (path) => (URL.canParse(path, "http://h") ? new URL(path, "http://h").pathname : path),
  servlet: (path) => posix.normalize(decoded(withoutParameters(path))),
  decodingServlet: (path) => posix.normalize(withoutParameters(decoded(path))),
  express: (path) => path.toLowerCase(),
  windows: (path) =>
    posix
      .normalize(decoded(path).replaceAll("\\", "/"))
      .replace(/[. ]+(?=\/|$)/g, "")
      .replace(/\/+/g, "/")
      .toLowerCase(),
};

/** The backends that read this path as one for which `isProtected` holds. A last slash makes no difference to them. */
export function readersOf(path: string, isProtected: (path: string) => boolean): string[] {
  return Object.keys(READINGS).filter((name) => {
    const stem = READINGS[name](path.split("?")[0]).replace(/\/+$/, "");
    return isProtected(stem) || isProtected(`${stem}/`);
  });
}

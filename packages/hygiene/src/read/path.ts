const DRIVE = /^\/?[a-z]:\//i;

/** The path as the repository spells it: forward slashes, no `./`, and relative if it lies under `root`. */
export function relativePath(name: string, root?: string): string {
  const path = resolveDots(fromUri(name));
  if (root === undefined || !isAbsolute(path)) return path;
  const folder = resolveDots(fromUri(root)).replace(/\/?$/, "/");
  const fold = (text: string) => (DRIVE.test(path) ? text.toLowerCase() : text);
  return fold(path).startsWith(fold(folder)) ? path.slice(folder.length) : path;
}

/** Whether a path names something in the work tree. Nothing else is handed to a file reader. */
export function isInsideCheckout(path: string): boolean {
  const leaves = /(?:^|[\\/])(?:\.\.|\.git)(?:[\\/]|$)|^\\|^[a-z][\w+.-]*:\/|\0/i;
  return path !== "" && !isAbsolute(path) && !leaves.test(path);
}

function isAbsolute(path: string): boolean {
  return path.startsWith("/") || DRIVE.test(path);
}

function fromUri(name: string): string {
  const path = /^file:/i.test(name) ? decodePath(name.replace(/^file:(?:\/\/(?:localhost)?)?/i, "")) : name;
  return path.replaceAll("\\", "/").replace(/^\/(?=[a-z]:\/)/i, "");
}

/** Undoes percent-encoding. Tools also write plain paths such as `100%.ts` where a URI belongs. */
export function decodePath(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}

function resolveDots(path: string): string {
  if (path.includes("://")) return path;
  const parts: string[] = [];
  for (const part of path.split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return (path.startsWith("/") ? "/" : "") + parts.join("/");
}

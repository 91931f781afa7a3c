import { unimplemented } from "../errors.js";
import type { Prepared, Request } from "../exchange.js";

export function prepareRest(
  _site: object,
  { method, path }: Pick<Request, "method" | "path"> & { body: object },
): Prepared {
  throw unimplemented(`the route ${method} ${path}`);
}

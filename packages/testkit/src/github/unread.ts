/** Takes each name that is read from `values` out of `unread`. What stays there was ignored by the server. */
export function watch<Values extends Record<string, unknown>>(values: Values, unread: Set<string>): Values {
  return new Proxy(values, {
    get(target, name: string) {
      unread.delete(name);
      return target[name];
    },
  });
}

/** Where a secret stands in a text. */
export interface Secret {
  kind: string;
  start: number;
  end: number;
}

const REFERENCE = /^(?:[-+]?\$[{(A-Z_]|\$[a-z_]+$|%[sv(]|%\w+%$|[<{[]|#\{)|\$\{|\{\{|\[REDACTED:/;
const FILLER = /^(?:[x*.•…_-]+|pass(?:word|wd)?|secret|token|null|none|true|false|string|undefined)$/i;
const SAMPLE = /change[-_]?me|placeholder|^your[-_]|[-_]here$|^(?:example|dummy)(?:[-_][a-z]+)*$/i;

/** Whether a value only stands for a secret: a variable, a template or a sample. */
export function isPlaceholder(value: string): boolean {
  return REFERENCE.test(value) || FILLER.test(value) || SAMPLE.test(value);
}

import { isPlaceholder, type Secret } from "./secret.js";

// The match starts at the telling word and not at the start of the name, which keeps the scan linear.
const ASSIGNMENT =
  /(?<name>(?:api[_-]?|access[_-]?|private[_-]?)?(?:pass(?:word|wd|phrase)|pwd|secret|token|key|bearer|credential)[\w-]{0,30})(?<!\[REDACTED:[\w-]{1,40})\\?["']?\]?(?:: ?(?:string|str|&str))?(?<sign>[ \t]{0,40}(?::=|=>|[:=])[ \t]{0,40})(?:\\?(?<quote>["'`])(?<quoted>[^\n]{1,4096}?)\\?\k<quote>|(?<bare>[^\s"'`,;(){}<>[\]\\=][^\s"'`,;(){}<>[\]\\]*))/dgi;

const PASSWORD = /(?:pass(?:word|wd|phrase))$/i;
const CREDENTIAL = /(?:secret|token|bearer|credentials?|(?:api|access|private|secret)[_-]?key(?:[_-]?base)?)$/i;
const CODE = /^[!&*@$]?[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_$#]\w*)*[!?:.]?$/;
const WORDS = /^[A-Za-z]+\d{0,2}(?:[-_./:]+(?:[A-Za-z]+\d{0,2}|\d{1,4}))*$/;
const LOCATION = /^(?:[a-z]+:\/\/|[.~]{0,2}\/(?:[a-z.-]+\/|[a-z.-]+$))/;

/** Values that are secret because of the name they are assigned to. */
export function* findAssignedSecrets(text: string): Generator<Secret> {
  const pattern = new RegExp(ASSIGNMENT);
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { name = "", sign = "", quoted, bare = "" } = match.groups ?? {};
    const [start, end] = match.indices?.groups?.[quoted === undefined ? "bare" : "quoted"] ?? [0, 0];
    // `NAME=value` is a shell or dotenv line, where a bare word is a literal and not a variable.
    const literal = quoted !== undefined || (sign === "=" && name === name.toUpperCase());
    const called = quoted === undefined && /[([]/.test(text.charAt(end));
    if (!called && isSecret(name, quoted ?? bare, literal)) yield { kind: "assignment-secret", start, end };
    // A harmless value can hold another assignment, as in a query string. Its tail is enough to keep the scan linear.
    else pattern.lastIndex = Math.max(start, end - 300);
  }
}

function isSecret(name: string, value: string, literal: boolean): boolean {
  if (/\s/.test(value) || isPlaceholder(value) || LOCATION.test(value)) return false;
  const mixed = /\d/.test(value) && /[A-Za-z]/.test(value);
  if (!literal && CODE.test(value) && (!mixed || /[.:>]/.test(value))) return false;
  if (PASSWORD.test(name)) return value.length >= 6 && (literal || mixed) && !/^\w*password$/i.test(value);
  if (CREDENTIAL.test(name) && value.length >= 12) return !WORDS.test(value) || looksRandom(value);
  return value.length >= 20 && mixed && !WORDS.test(value);
}

/** Letters that change case more often than the words of an identifier do. */
function looksRandom(value: string): boolean {
  return (value.match(/[a-z][A-Z]/g)?.length ?? 0) * 5 > value.length;
}

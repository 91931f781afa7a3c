import { unprocessable } from "../errors.js";

const tooLong = "Body is too long (maximum is 65536 characters)";

/** The message speaks of characters, but what GitHub counts in a comment is bytes. */
export function exceedsStorage(body: string): boolean {
  return Buffer.byteLength(body) > 262_144;
}

export function checkComment(body: string): void {
  if (!body.trim()) throw unprocessable("Body cannot be blank");
  if (exceedsStorage(body)) throw unprocessable(tooLong);
}

export function checkDescription(body: string): void {
  if (body.length > 65_536 && [...body].length > 65_536) throw unprocessable(tooLong);
}

export function checkTitle(title: string): void {
  if (!title.trim()) throw unprocessable("Title can't be blank");
  if (title.length > 256 && [...title].length > 256)
    throw unprocessable("Title is too long (maximum is 256 characters)");
}

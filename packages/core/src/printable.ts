/** Removes the characters with which somebody's text could talk to a terminal, move its cursor or reorder a line. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "");
}

/** Removes the control characters with which somebody's text could move the cursor or talk to the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

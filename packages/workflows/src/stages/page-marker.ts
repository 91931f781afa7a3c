const MARKER = /<!--\s*planwerk-agent: captured from [^\n]{0,400}?-->\n*/g;

/**
 * A model's page as it is stored. A new page says where it came from, such as `acme/shop#12`. One that replaces
 * `previous` keeps that page's marker, or its lack of one, and a marker that the model wrote never counts.
 */
export function withProvenance(text: string, origin: string, previous?: string): string {
  const own = `<!-- planwerk-agent: captured from ${origin.replace(/[<>\s]/g, "_")} -->`;
  const marker = previous === undefined ? own : previous.match(MARKER)?.[0].trim();
  const body = text.replace(MARKER, "").replace(/<!--(?=\s*planwerk)/gi, "&lt;!--");
  return `${marker ? `${marker}\n\n` : ""}${body.replace(/\r\n?/g, "\n").trim()}\n`;
}

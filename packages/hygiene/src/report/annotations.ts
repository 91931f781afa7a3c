import { type DiagnosticOptions, diagnosticOf, noticesOf } from "./diagnostic.js";
import type { Reportable } from "./markdown.js";

/** GitHub Actions workflow commands, one line per finding. Dismissed findings are left out. */
export function renderAnnotations(report: Reportable, { shown = report.findings }: DiagnosticOptions = {}): string {
  const lines = shown
    .filter((finding) => !finding.dismissed)
    .map((finding) => {
      const { level, title, body, file, lines } = diagnosticOf(finding);
      const properties = {
        file,
        line: lines?.start,
        endLine: lines?.end,
        title: finding.id ? `${finding.id}: ${title}` : title,
      };
      return command(level === "note" ? "notice" : level, properties, body || title);
    });
  const notices = noticesOf(report).map(({ level, title, body }) => command(level, { title }, body));
  return [...notices, ...lines].join("");
}

function command(name: string, properties: Record<string, string | number | undefined>, message: string): string {
  const pairs = Object.entries(properties).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`,
  );
  return `::${name} ${pairs.join(",")}::${message.replace(/[%\r\n]/g, encodeURIComponent)}\n`;
}

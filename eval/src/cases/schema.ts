import { Severity } from "@planwerk/hygiene";
import * as z from "zod";

const Path = z.string().refine((path) => path.split(/[\\/]/).every((part) => !/^(?:\.{0,2}|\.git)$/i.test(part)), {
  error: "Use a path from the repository's root, such as src/app.ts",
});

const Edit = z.union([
  z.strictObject({ from: z.string().min(1), to: z.string() }),
  z.strictObject({ append: z.string() }),
]);

/** By path: a file's whole text, edits to it, or `null` to delete it. */
export const Changes = z.record(Path, z.union([z.string(), z.array(Edit), z.null()]));
export type Changes = z.infer<typeof Changes>;

export const Language = z.enum(["typescript", "python", "go", "rust", "java"]);
export type Language = z.infer<typeof Language>;

export const Place = z.strictObject({
  file: Path,
  /** Text that occurs once in the file. Without it the whole file is meant. */
  quote: z.string().trim().min(1).optional(),
  side: z.enum(["head", "base"]).default("head"),
});
export type Place = z.infer<typeof Place>;

export const Label = z.strictObject({
  summary: z.string().trim().min(1),
  severity: z
    .string()
    .trim()
    .toUpperCase()
    .pipe(Severity.exclude(["INFO"])),
  domain: z.string().default("correctness"),
  /** A finding names the defect if it holds any of these. */
  keywords: z.array(z.string().trim().min(1)).min(1),
  /** Everywhere that a reviewer could fairly point. */
  at: z.array(Place).min(1),
  /** The repair, and a test that needs it. Neither reaches the model. */
  fix: Changes.optional(),
  proof: Changes.optional(),
});
export type Label = z.infer<typeof Label>;

const common = { version: z.literal("1"), defects: z.array(Label) };

/** A case that carries its own sources. */
export const WrittenCase = z.strictObject({
  ...common,
  language: Language,
  message: z.string().trim().min(1),
  base: z.record(Path, z.string()),
  change: Changes,
});
export type WrittenCase = z.infer<typeof WrittenCase>;

/** A case that points to two commits of a repository on this machine. */
export const HistoryCase = z.strictObject({
  ...common,
  repository: z.string().min(1),
  base: z.string().min(1),
  head: z.string().min(1),
});
export type HistoryCase = z.infer<typeof HistoryCase>;

/** Chooses the shape first, so that an error names the faulty key rather than both shapes. */
export const CaseFile = z.looseObject({}).transform((file, context) => {
  const parsed = ("repository" in file ? HistoryCase : WrittenCase).safeParse(file);
  if (parsed.success) return parsed.data;
  for (const { path, message } of parsed.error.issues) context.addIssue({ code: "custom", path, message });
  return z.NEVER;
});

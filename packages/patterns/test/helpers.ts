import { openRepository, treeAt } from "@planwerk/git";
import type { TestRepository } from "@planwerk/testkit";

export function pattern(name: string, headers: Record<string, string> = {}, body = "## What to check\n\nLook.") {
  const lines = Object.entries(headers).map(([key, value]) => `**${key}**: ${value}\n`);
  return `# Review Pattern: ${name}\n\n${lines.join("")}\n${body}\n`;
}

export async function treeOf({ dir, env }: TestRepository, ref = "HEAD") {
  return treeAt(await openRepository(dir, { env }), ref);
}

export const names = (items: readonly { name: string }[]) => items.map(({ name }) => name);

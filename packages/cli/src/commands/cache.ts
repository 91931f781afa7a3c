import { type CacheStats, cacheStats, clearCache, inspectCache } from "@planwerk/workflows/cache";
import type { Command } from "commander";
import { addFormatFlag, type FormatFlag } from "../flags/format.js";
import type { Action } from "../invocation.js";
import { columns, kb } from "../terminal/columns.js";

export function define(command: Command, action: Action): void {
  addFormatFlag(command.command("stats", { isDefault: true }), ["text", "json"])
    .description("count the entries by age and command")
    .action(
      action<FormatFlag>(async ({ env, flags, print, printJson }) => {
        const stats = await cacheStats(env);
        if (flags.format === "json") printJson(stats);
        else print(describe(stats));
      }),
    );
  command
    .command("inspect")
    .description("print one entry")
    .argument("<key>", "a key, or the start of one")
    .action(action(async ({ env, args: [key = ""], printJson }) => printJson(await inspectCache(env, key))));
  command
    .command("clear")
    .description("remove entries")
    .argument("[command]", "only this command's")
    .action(action(async ({ env, args: [only], print }) => print(`Entries removed: ${await clearCache(env, only)}`)));
}

function describe({ directory, entries, bytes, ages, commands, newest }: CacheStats): string {
  if (entries === 0) return `0 entries in ${directory}`;
  return [
    `${entries} ${entries === 1 ? "entry" : "entries"}, ${kb(bytes)}, in ${directory}`,
    `Up to a day old: ${ages.day}. A week: ${ages.week}. A month: ${ages.month}. Older: ${ages.older}.`,
    columns([
      ["Command", "Entries", "Size"],
      ...Object.entries(commands).map(([name, tally]) => [name, String(tally.entries), kb(tally.bytes)]),
    ]),
    columns([
      ["Newest keys", "Written", "Pass"],
      ...newest.map(({ key, written_at, pass }) => [key.slice(0, 12), written_at, pass]),
    ]),
  ].join("\n\n");
}

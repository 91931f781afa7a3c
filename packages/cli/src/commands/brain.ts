import type { Command } from "commander";
import { addFormatFlag } from "../flags/format.js";
import { effort } from "../flags/global.js";
import { addWikiFlags } from "../flags/knowledge.js";
import { addModelFlags } from "../flags/model.js";
import { oneOf, positiveCount, repeatable, text } from "../flags/values.js";
import type { Action, Handler } from "../invocation.js";

const REPOSITORY = "owner/repo or its URL (default: origin)";

/** Sessions start `brain search` again and again, so this file imports only flags. Each handler is loaded when it runs. */
export function define(brain: Command, action: Action): void {
  const lazily = <Flags>(load: () => Promise<{ run: Handler<Flags> }>) =>
    async function (this: Command): Promise<void> {
      await action((await load()).run).call(this);
    };

  addFormatFlag(brain.command("sync"), ["text", "json"])
    .description("mirror the issues, pull requests, commits and wiki to this machine")
    .argument("[repository]", REPOSITORY)
    .option("--full", "read everything again, and drop what GitHub no longer has")
    .action(lazily(() => import("./brain/sync.js")));

  addFormatFlag(brain.command("search"), ["text", "json"])
    .description("search the mirror, offline")
    .argument("[repository]", REPOSITORY)
    .argument("[query...]", 'words, word* or "a phrase"')
    .option("--show <id>", "print a hit's block in full; without its :N, the whole item")
    .option("--kind <kinds>", "only issue, pull or wiki; repeatable", anyOf(["issue", "pull", "wiki"]))
    .option("--state <states>", "only open, closed or merged; repeatable", anyOf(["open", "closed", "merged"]))
    .option("--label <name>", "only items with this label; repeat it to require several", repeatable)
    .option("--author <login>", "only items that this account opened; repeatable", repeatable)
    .option("--limit <n>", "how many hits to print (default: 10)", positiveCount)
    .action(lazily(() => import("./brain/search.js")));

  addModelFlags(addFormatFlag(brain.command("bootstrap"), ["text", "json"]))
    .description("distil the history into wiki pages")
    .argument("[repository]", REPOSITORY)
    .option("--source <source>", "read the history from the api or the mirror (default: api)", oneOf(["api", "mirror"]))
    .option("--review-model <model>", "the model that reviews each page (default: fable)", text)
    .option("--review-effort <effort>", "its effort (default: high)", effort)
    .option("--skip <unit>", "count this unit as done without reading it; repeatable", repeatable)
    .option("--write-wiki", "once no unit remains, list the pages and push them if you type y")
    .option("--dry-run", "count the units, and call no model")
    .action(lazily(() => import("./brain/bootstrap.js")));

  addWikiFlags(addFormatFlag(brain.command("memory"), ["text", "json"]))
    .description("print the index of the wiki's memory, or one page of it")
    .argument("[repository]", REPOSITORY)
    .argument("[page]", "a file name from the index")
    .action(lazily(() => import("./brain/memory.js")));
}

function anyOf(words: readonly string[]): (value: string, earlier?: readonly string[]) => string[] {
  return (value, earlier = []) => [...earlier, ...value.split(",").map(oneOf(words))];
}

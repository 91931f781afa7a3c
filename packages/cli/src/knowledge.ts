import { fileURLToPath } from "node:url";
import { usageError } from "@planwerk/core";
import { findRepository, remoteUrl } from "@planwerk/git";
import { formatRepo, gitServer, parseRemote, parseRepoRef, type RepoRef } from "@planwerk/github";
import type { KnowledgeOptions } from "@planwerk/workflows/stages";
import type { Config } from "./config/schema.js";
import type { BrainFlags, PatternFlags, WikiFlags } from "./flags/knowledge.js";
import { boolean, count, duration, text, variable } from "./flags/values.js";
import type { Invocation } from "./invocation.js";

export interface KnowledgeContext {
  config: Config;
  /** The command's own part of the config, if it has one, such as `config.review`. */
  section?: { patterns?: string[]; "max-patterns"?: number };
  /** The repository that is worked on. Defaults to `origin`. */
  repository?: RepoRef;
  /** For a pull request: `config` is its base's, and so must be `./patterns` and the directories that it names. */
  atBase?: boolean;
  /** For a command that has `addBrainFlags`. No other one searches the mirror, whatever the config says. */
  brain?: boolean;
}

/** Every chunk of the bundle lies beside the bin. */
const PROGRAM = [process.execPath, fileURLToPath(new URL("bin.js", import.meta.url))];

/** Resolves the pattern, wiki and brain settings: flag, then config file, then variable. It sends no request. */
export async function knowledgeOptions(
  { flags, cwd, env, signal }: Invocation<PatternFlags & WikiFlags & BrainFlags>,
  { config, section, repository, atBase = false, brain = false }: KnowledgeContext,
): Promise<KnowledgeOptions> {
  const sources = flags.patterns ?? section?.patterns;
  const wantsWiki = flags.wiki ?? config.wiki.enabled ?? variable(env, "WIKI", boolean) ?? false;
  const wantsBrain = brain && (flags.brain ?? config.brain.enabled ?? variable(env, "BRAIN", boolean));
  const clone = atBase ? undefined : await findRepository(cwd, { env, signal });
  const remote = wantsWiki || sources !== undefined;
  const origin = (remote || wantsBrain) && !repository && clone ? await remoteUrl(clone) : undefined;
  const subject = repository ?? (origin ? parseRemote(origin, env) : undefined);
  const wikiOf = wantsWiki ? wikiRepository(config, subject, env) : undefined;
  return {
    localPatterns: flags.localPatterns,
    repoPatterns: flags.repoPatterns,
    maxPatterns: flags.maxPatterns ?? section?.["max-patterns"] ?? variable(env, "MAX_PATTERNS", count),
    sources,
    typedIn: flags.patterns && cwd,
    ownDirectory: atBase ? undefined : (clone?.root ?? cwd),
    ttlMs: flags.remotePatternsTtl ?? variable(env, "REMOTE_PATTERNS_TTL", duration),
    wiki: wikiOf && {
      repository: formatRepo(wikiOf),
      ref: flags.wikiRef ?? config.wiki.ref ?? variable(env, "WIKI_REF", text),
    },
    brain: wantsBrain ? { repository: subject, program: PROGRAM } : undefined,
    // `origin` may be no GitHub at all, so only a wiki or a named repository moves `github:` off the default host.
    server: remote ? gitServer({ host: (wikiOf ?? repository)?.host, env }) : undefined,
  };
}

function wikiRepository({ wiki }: Config, subject: RepoRef | undefined, env: Invocation["env"]): RepoRef {
  const repository = wiki.repo ? parseRepoRef(wiki.repo, { env, repository: subject }) : subject;
  if (repository) return repository;
  const hint = "Add a GitHub remote named origin, set wiki.repo in .planwerk/config.yaml, or pass --no-wiki.";
  throw usageError("wiki.no-repository", "The wiki is turned on, but there is no repository to take it from.", hint);
}

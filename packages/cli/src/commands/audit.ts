import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { printable, usageError } from "@planwerk/core";
import { Severity } from "@planwerk/hygiene";
import { AUDIT_VERDICTS } from "@planwerk/hygiene/report";
import {
  type AuditOptions,
  audit,
  auditIssues,
  auditMarkdown,
  coverageLine,
  previewAudit,
} from "@planwerk/workflows/audit";
import { captureNotes, recentRejections } from "@planwerk/workflows/capture";
import { knowledgeNotes } from "@planwerk/workflows/stages";
import { type Command, Option } from "commander";
import { attribution } from "../attribution.js";
import { captureOptions } from "../capture.js";
import { EXIT, type ExitCode } from "../exit.js";
import { addCaptureFlags, type CaptureFlags } from "../flags/capture.js";
import { addIssueFlags, type IssueFlags } from "../flags/issues.js";
import {
  addBrainFlags,
  addPatternFlags,
  addWikiFlags,
  type BrainFlags,
  type PatternFlags,
  type WikiFlags,
} from "../flags/knowledge.js";
import { addProjectArgument, type LocalFlags } from "../flags/local.js";
import { addCacheFlags, addModelFlags, type CacheFlags, type ModelFlags, sessionLimit } from "../flags/model.js";
import { addReportFlags, type ReportFlags } from "../flags/report.js";
import { oneOf, repeatable } from "../flags/values.js";
import { githubFor } from "../github.js";
import type { Action, Invocation } from "../invocation.js";
import { issueFiler } from "../issues.js";
import { knowledgeOptions } from "../knowledge.js";
import { type OpenProject, withProject } from "../project.js";
import { exitCodeOf, printReport, reportSettings } from "../report.js";
import { surroundings, withServices } from "../services.js";
import { describeAuditPlan } from "../terminal/plans.js";

interface Flags
  extends LocalFlags,
    PatternFlags,
    WikiFlags,
    BrainFlags,
    CaptureFlags,
    IssueFlags,
    ReportFlags,
    ModelFlags,
    CacheFlags {
  path?: string[];
  ignore?: string[];
  issueMinSeverity?: Severity;
  dryRun?: boolean;
}

export function define(command: Command, action: Action): void {
  addProjectArgument(command)
    .option("--path <glob>", "audit only these files or folders; repeatable", repeatable)
    .option("--ignore <glob>", "leave these files out; repeatable", repeatable)
    .addOption(new Option("--dry-run", "list the parts and their sizes, and call no model").conflicts("createIssues"));
  addIssueFlags(command).option(
    "--issue-min-severity <severity>",
    "offer only findings this severe or worse (default: warning)",
    oneOf(Severity.options),
  );
  addPatternFlags(command);
  addWikiFlags(command);
  addBrainFlags(command);
  addCaptureFlags(command);
  addReportFlags(command);
  addModelFlags(command);
  addCacheFlags(command);
  command.action(
    action<Flags>((invocation) => {
      refusePath(invocation);
      const needsModel = !invocation.flags.dryRun;
      const run = needsModel ? runAudit : showPlan;
      return withProject(invocation, { repository: invocation.args[0], needsModel }, (opened) =>
        run(invocation, opened),
      );
    }),
  );
}

/** `src/billing` also reads as somebody's repository, which would be fetched and audited. */
function refusePath({ args: [name], cwd, flags }: Invocation<Flags>): void {
  if (!name || flags.local || !existsSync(resolve(cwd, name)) || existsSync(resolve(cwd, name, ".git"))) return;
  const hint = `To audit it, write --path ${name}. For a repository of that name, give its URL.`;
  throw usageError("cli.path-as-repository", `${name} is a path here, and the argument names a repository.`, hint);
}

async function scopeOf(invocation: Invocation<Flags>, { project, config, clone }: OpenProject) {
  const { path: paths, ignore = [] } = invocation.flags;
  const context = { config, section: config.audit, repository: project.remote, atBase: !clone, brain: true };
  const knowledge = await knowledgeOptions(invocation, context);
  return { paths, ignore: [...(config.audit.ignore ?? []), ...ignore], knowledge } satisfies AuditOptions;
}

async function runAudit(invocation: Invocation<Flags>, opened: OpenProject): Promise<ExitCode> {
  const { project, config } = opened;
  const settings = reportSettings(invocation.flags, config.audit);
  const scope = await scopeOf(invocation, opened);
  const file = await issueFiler(invocation, project);
  const { remote } = project;
  const gate = captureOptions(invocation, { config, knowledge: scope.knowledge });
  const rejections = remote && (async () => recentRejections(await githubFor(invocation, remote.host), remote));
  const capture = gate && { ...gate, rejections };
  return withServices(invocation, config, async (services) => {
    const result = await audit(project, { ...scope, capture, ...sessionLimit(invocation.flags) }, services);
    await printReport(invocation, result, settings, {
      title: `Audit: ${project.name}`,
      verdictName: AUDIT_VERDICTS[result.verdict],
      readFile: project.files.read,
      markdown: (shown) => auditMarkdown(result, { shown, attribution: attribution("Audited by", result.models) }),
      notes: [coverageLine(result), ...knowledgeNotes(result.knowledge), ...captureNotes(result.capture)],
    });
    const minSeverity = invocation.flags.issueMinSeverity ?? config.audit["issue-min-severity"];
    await file?.(auditIssues(result.findings, minSeverity), result.models, services);
    return exitCodeOf(result, settings);
  });
}

async function showPlan(invocation: Invocation<Flags>, opened: OpenProject): Promise<ExitCode> {
  const preview = await previewAudit(opened.project, await scopeOf(invocation, opened), surroundings(invocation));
  if (reportSettings(invocation.flags, opened.config.audit).format === "json") invocation.printJson(preview);
  else invocation.print(printable(describeAuditPlan(preview)));
  return EXIT.done;
}

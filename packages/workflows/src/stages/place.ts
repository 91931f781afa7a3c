import type { Workspace } from "@planwerk/checks";
import { openRepository, type Repository } from "@planwerk/git";

/** The prepared workspace, for the stages that come after it. */
export interface Place {
  workspace: Workspace;
  repository: Repository;
}

export async function placeOf(
  { source }: { source: Repository },
  { workspace }: { workspace?: Workspace | null },
): Promise<Place> {
  if (!workspace) throw new Error("No workspace has been prepared.");
  return { workspace, repository: await openRepository(workspace.path, source.options) };
}

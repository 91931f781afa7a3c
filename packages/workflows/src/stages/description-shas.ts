import { completeBody, createPublisher, formatRepo, type GitHubClient, type ItemRef, verbatim } from "@planwerk/github";

/** The new SHA of each rewritten commit, by its old one. */
export type Rewritten = Readonly<Record<string, string>>;

const WORD = /[\w./@-]+/g;
const HEX = /(?<![\w-])[0-9a-f]{7,64}(?![\w-])/gi;
const QUALIFIED = /([\w.-]+\/[\w.-]+)(?:@|\/(?:commit|blob|tree|compare|pull)\/)/;

/** Points the SHAs in a pull request's description at the commits that replaced them. Resolves to how many it changed. */
export async function repairDescription(github: GitHubClient, ref: ItemRef, rewritten: Rewritten): Promise<number> {
  if (Object.keys(rewritten).length === 0) return 0;
  const opening = await github.getPull(ref);
  const { body } = await completeBody(github, opening);
  const ours = [opening, opening.head.repository ?? opening].map((one) => formatRepo(one).toLowerCase());

  let count = 0;
  const repaired = body.replace(WORD, (word) => {
    const repository = QUALIFIED.exec(word.slice(0, 500))?.[1]?.toLowerCase();
    if (repository && !ours.includes(repository)) return word;
    return word.replace(HEX, (token) => {
      const [successor, ...others] = Object.entries(rewritten).filter(([old]) => old.startsWith(token.toLowerCase()));
      if (!successor || others.length > 0) return token;
      count++;
      return successor[1].slice(0, token.length);
    });
  });
  if (repaired === body) return 0;
  // The text is its author's, so a body in one piece passes by the publisher's redaction and changes only in its SHAs.
  if (body === opening.body) await github.updatePull(ref, { body: repaired });
  else await createPublisher(github).updatePull(ref, { body: verbatim(repaired), replacing: body });
  return count;
}

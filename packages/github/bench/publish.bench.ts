import { defuse } from "@planwerk/github";
import { mergeIssueBody, splitIssueBody } from "@planwerk/github/split";

const SMALL = 70_000;
const inputs: Record<string, string> = {
  plan: "## Step\n\nChange `a.ts` as #12 says, and ask @team. See [the guide](https://example.com).\n\n- [ ] It works\n\n",
  "one list": "- [ ] An item with `code`\n",
  "one fence": "```js\n",
  "one line": "word @a <b> [x] ",
  brackets: "[[a](",
};

function cpuMs(work: () => unknown): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

console.log("CPU time for 70 KB, and how many times longer 280 KB takes (4 is linear)");
for (const [name, unit] of Object.entries(inputs)) {
  const sized = (size: number) => unit.repeat(size / unit.length);
  const measure = (work: (text: string) => unknown) => {
    const [, small = 0, large = 0] = [SMALL, SMALL, 4 * SMALL].map((size) => cpuMs(() => work(sized(size))));
    return `${small.toFixed(0)} ms, x${(large / small).toFixed(1)}`;
  };
  console.log(`${name}: split ${measure((text) => mergeIssueBody(splitIssueBody(text)))}; defuse ${measure(defuse)}`);
}

// A Meta Issue whose Sub Issues are each implemented by writing the file that their title names.
import { ship } from "@planwerk/workflows/ship";
import { DONE, QUICK, shop } from "./delivery.js";

export const built = (name, more = {}) => ({
  ...DONE,
  title: `Add ${name}`,
  work_packages: [{ name, done: true }],
  criteria: [{ criterion: 1, status: "satisfied", note: "It is there.", evidence: { file: name, quote: name } }],
  deviations: [],
  noticed: [],
  ...more,
});

export async function metaIssue({ reply = built } = {}) {
  const implement = ({ text, write }) => {
    const [, name] = /The file (\S+) exists/.exec(text);
    write({ [name]: `${name}\n` });
    return reply(name);
  };
  const made = await shop({}, { implement });
  const { origin, github, services, at } = made;
  origin.ci = () => [{ name: "test" }];
  const meta = origin.addIssue({ title: "Checkout" });
  const add = (name, seed) =>
    origin.addIssue({
      title: name,
      body: `## Acceptance Criteria\n\n- [ ] The file ${name} exists.\n`,
      parent: meta,
      ...seed,
    });
  const request = { meta: at(meta), github };
  const settings = {
    plan: false,
    simplify: false,
    review: false,
    knowledge: QUICK.knowledge,
    checks: [{ run: ["git", "status"] }],
  };
  async function run(options = {}, more = {}) {
    const result = await ship(
      request,
      { ...QUICK, ...options, implement: { ...settings, ...options.implement } },
      { ...services, ...more },
    );
    const by = (field) => Object.fromEntries(result.sub_issues.map((one) => [one.title, one[field]]));
    return { ...result, states: by("state"), reasons: by("reason") };
  }
  return {
    ...made,
    meta,
    add,
    request,
    run,
    onMain: () => origin.bare.files("main").filter((path) => path !== "README.md"),
  };
}

/** For text that outlives the run: issues, plans and documentation. */
export const proseRules: string = `Write as a maintainer writes for a colleague.
- Say what a thing does, with its name or number, and not how important it is.
- Use the plain word, and keep one term for one thing. Leave out words that only decorate, such as seamless, robust, comprehensive, crucial, leverage and delve.
- List as many items as there are, not three for the rhythm. Do not set up a claim nobody made in order to deny it.
- Prefer a full stop or a comma to a dash. Use no emoji, and bold only as a label.
- Stop when the content ends.
Quoted code and names stay as they are, and the repository's own style guide wins over this list.`;

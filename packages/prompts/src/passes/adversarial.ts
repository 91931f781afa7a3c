import { type Finder, finder } from "./finder.js";

export const adversarialPass: Finder = finder(
  "adversarial",
  `Try to break the change. Assume that an ordinary review has passed it.

For each changed function, search for a concrete case in which it fails:
- valid input that gives a wrong result: the first and last element, zero, a duplicate, non-ASCII text, a date at a boundary;
- input chosen by a hostile user or sent by a broken peer;
- a dependency that is slow, fails halfway or answers twice;
- two calls at once, a retry, or a restart between two steps;
- a thousand times the expected volume.

Report a case only with its trigger and the path that it takes through the code, after looking for the guard that would stop it. Missing tests, naming and documentation are not your subject.

You are done when each changed function has either a finding or survived all five. Then reply with your findings, which may be none, and a summary.`,
);

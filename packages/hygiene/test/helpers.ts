import { cleanFindings } from "@planwerk/hygiene";
import { createTwoFilesPatch } from "diff";

export const finding = (fields = {}) => ({
  severity: "WARNING",
  title: "The total ignores the discount",
  file: "src/cart.ts",
  problem: "A discounted cart is charged the full price.",
  action: "Subtract the discount.",
  actionability: "auto-fix",
  confidence: "likely",
  ...fields,
});

/** The diff and a reader for a change from one set of files to another. */
export function change(base, head) {
  const paths = [...new Set([...Object.keys(base), ...Object.keys(head)])].filter((path) => base[path] !== head[path]);
  const patch = (path) => {
    const names = [path in base ? `a/${path}` : "/dev/null", path in head ? `b/${path}` : "/dev/null"];
    return createTwoFilesPatch(...names, base[path] ?? "", head[path] ?? "", "", "", { context: 3 });
  };
  return { diff: paths.map(patch).join(""), readFile: (path, side) => (side === "head" ? head : base)[path] };
}

export const filler = (count, from = 1) =>
  Array.from({ length: count }, (_, index) => `const filler${from + index} = ${from + index};\n`).join("");

export const clean = (findings, options) => cleanFindings({ passes: [{ name: "review", findings }], ...options });

import { stripVTControlCharacters } from "node:util";
import { runCli } from "@planwerk/testkit";
import { expect, test } from "vitest";
import { BUGGY_LINE, cart, overrun, reviewer, scenario, shop } from "./shop.js";

const AT_80_COLUMNS = "--import=data:text/javascript,Object.assign(process.stdout,{isTTY:true,columns:80})";

test("a terminal gets code frames that fit, in colour unless NO_COLOR is set", async () => {
  const repo = shop();
  const around = [`  // ${"合计".repeat(30)}`, BUGGY_LINE, '  const password = "hunter2!"; // \u001b[2J'];
  repo.write({ "src/cart.js": cart(around.join("\n")) });
  const finding = { ...overrun, severity: "WARNING", problem: "Every call throws. ".repeat(6) };
  const { env, run } = await scenario(repo.dir, reviewer([finding]), { NODE_OPTIONS: AT_80_COLUMNS });

  const coloured = (await run("review")).stdout;
  const plain = (await runCli(["review"], { cwd: repo.dir, env: { ...env, NO_COLOR: "1" } })).stdout;
  expect(coloured).toContain("\u001b[33m");
  expect(stripVTControlCharacters(coloured)).toBe(plain);
  expect(plain).toContain(`  > 4 │ ${BUGGY_LINE}\n`);
  expect(plain).toContain("合计合…\n");
  expect(plain).not.toContain("hunter2");
  expect(plain).toMatch(/\nREVIEW: Decide on W-001 first.\n$/);
  const columns = plain.split("\n").map((line) => line.replace(/\p{Script=Han}/gu, "..").length);
  expect(Math.max(...columns)).toBeLessThanOrEqual(80);
});

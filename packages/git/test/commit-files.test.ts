import { commitFiles, openRepository, treeAt } from "@planwerk/git";
import { createRepository } from "@planwerk/testkit";
import { expect, test } from "vitest";

async function setUp() {
  const local = createRepository({ "old ä.md": "Old.\n", "kept.md": "Kept.\n" });
  return openRepository(local.dir, { env: local.env });
}

test("any number of files is committed with exactly their texts", async () => {
  const repository = await setUp();
  const texts = ["", "数据 😀", "a\r\nb\n", "blob\nmark :1\ndata 1\n"];
  const files = Array.from({ length: 250 }, (_, n) => ({ path: `new/${n}, ö.md`, text: texts[n] ?? `${n % 9}` }));
  const commit = await commitFiles(repository, "HEAD", [...files, { path: "old ä.md", text: null }], "Add");
  const tree = treeAt(repository, commit);
  expect(await Promise.all(files.map(({ path }) => tree.read(path)))).toEqual(files.map(({ text }) => text));
  expect([await tree.read("old ä.md"), await tree.read("kept.md")]).toEqual([undefined, "Kept.\n"]);
});

test.each([".git/config", "kept.md/below"])("a file at %s is refused", async (path) => {
  await expect(commitFiles(await setUp(), "HEAD", [{ path, text: "x" }], "Add")).rejects.toThrow("update-index");
});

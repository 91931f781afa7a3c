import { expect, test } from "vitest";
import { lines, startWithPull } from "./setup.js";

const thread = (anchor) => ({ path: "a.txt", body: "Look", ...anchor });

test("a review is taken only when every anchor lies inside one hunk of the diff", async () => {
  const { refusal, repository, pull } = await startWithPull();
  repository.commit("main", "Move the base on", { "b.txt": "changed on main\n" });
  const review = (...anchors) =>
    refusal("addPullRequestReview", { pullRequestId: pull.id, event: "COMMENT", threads: anchors.map(thread) });

  for (const [anchor, message] of [
    [{ line: 6 }, /Line could not/],
    [{ line: 14 }, /Line could not/],
    [{ line: 20, side: "LEFT" }, /Line could not/],
    [{ path: "b.txt", line: 1 }, /Path could not/],
    [{ startLine: 10, line: 30 }, /same hunk/],
    [{ startLine: 10, line: 10 }, /must precede/],
    [{}, /blank/],
  ]) {
    expect(await review({ line: 10 }, anchor)).toMatch(message);
  }
  expect([pull.reviews, pull.threads]).toEqual([[], []]);

  expect(await review({ startLine: 7, line: 13 }, { line: 30, side: "LEFT" })).toBeUndefined();
  expect(pull.threads).toMatchObject([
    { startLine: 7, line: 13 },
    { line: 30, diffSide: "LEFT" },
  ]);
});

test("anchors are checked against the commit that the review names", async () => {
  const { rest, repository, pull } = await startWithPull();
  const reviewed = pull.headRefOid;
  repository.commit("feature", "Take a change back", { "a.txt": lines(40, { 10: "ten" }) });
  const review = async (extra) =>
    (
      await rest("POST /repos/acme/shop/pulls/1/reviews", {
        event: "COMMENT",
        comments: [thread({ line: 30 })],
        ...extra,
      })
    ).status;
  expect([
    await review({}),
    await review({ commit_id: "0".repeat(40) }),
    await review({ commit_id: reviewed }),
  ]).toEqual([422, 422, 200]);
  expect(pull.threads).toMatchObject([{ isOutdated: true }]);
});

test("a thread follows its line through pushes, and is outdated once the line changes", async () => {
  const { read, repository, pull } = await startWithPull();
  const threads = [10, 30].map((line) => pull.addThread(thread({ line })));
  repository.commit("feature", "Edit", { "a.txt": `x\ny\nz\n${lines(40, { 10: "ten", 30: "XXX" })}` });
  expect(await Promise.all(threads.map((one) => read(one, "line originalLine isOutdated")))).toEqual([
    { line: 13, originalLine: 10, isOutdated: false },
    { line: null, originalLine: 30, isOutdated: true },
  ]);
});

test("a pending review is private, blocks a second one and REST replies, and swallows GraphQL replies", async () => {
  const { github, read, refusal, rest, pull } = await startWithPull();
  const open = pull.addThread(thread({ line: 10, author: "contributor" }));
  const draft = pull.addReview({ threads: [thread({ line: 30 })] });
  const seenByOthers = () =>
    read(
      pull,
      "reviews { totalCount } reviewThreads(first: 5) { nodes { comments { totalCount } } }",
      github.envFor({ login: "reader" }),
    );

  expect(await refusal("addPullRequestReview", { pullRequestId: pull.id, event: "COMMENT", body: "Hi" })).toMatch(
    /one pending review/,
  );
  expect(
    (await rest(`POST /repos/acme/shop/pulls/1/comments/${open.firstComment.databaseId}/replies`, { body: "Hi" }))
      .status,
  ).toBe(422);
  await refusal("addPullRequestReviewThreadReply", { pullRequestReviewThreadId: open.id, body: "Hi" });
  expect(await seenByOthers()).toEqual({
    reviews: { totalCount: 1 },
    reviewThreads: { nodes: [{ comments: { totalCount: 1 } }] },
  });

  await refusal("submitPullRequestReview", { pullRequestReviewId: draft.id, event: "COMMENT" });
  expect((await seenByOthers()).reviewThreads.nodes).toEqual([
    { comments: { totalCount: 2 } },
    { comments: { totalCount: 1 } },
  ]);
});

test("an author cannot judge their own pull request, and an empty review is refused", async () => {
  const { github, refusal, pull } = await startWithPull();
  const review = (input, env?) => refusal("addPullRequestReview", { pullRequestId: pull.id, ...input }, env);
  const author = github.envFor({ login: "contributor" });
  expect(await review({ event: "APPROVE" }, author)).toMatch(/your own/);
  expect(await review({ event: "REQUEST_CHANGES", body: "No" }, author)).toMatch(/your own/);
  expect(await review({ event: "COMMENT" })).toMatch(/blank/);
  expect(await review({ event: "APPROVE" })).toBeUndefined();
  expect(pull.reviews).toMatchObject([{ state: "APPROVED" }]);
});

test("a thread records who resolved it and who reacted; a reader cannot resolve it", async () => {
  const { github, read, refusal, pull } = await startWithPull();
  const one = pull.addThread(thread({ line: 10 }));
  one.firstComment.react("THUMBS_DOWN", "reader");
  one.firstComment.react("HEART", "contributor");
  expect(await refusal("resolveReviewThread", { threadId: one.id }, github.envFor({ login: "reader" }))).toMatch(
    /permissions/,
  );
  const commenter = github.envFor({ kind: "actions", writes: ["pull_requests"] });
  expect(await refusal("addComment", { subjectId: pull.id, body: "Hi" }, commenter)).toBeUndefined();
  expect(await refusal("resolveReviewThread", { threadId: one.id }, commenter)).toMatch(/not accessible/);
  await refusal("resolveReviewThread", { threadId: one.id }, github.envFor({ login: "contributor" }));
  const reactions = "reactions(first: 5, content: THUMBS_DOWN) { nodes { user { login } } }";
  expect(await read(one, `resolvedBy { login } comments(first: 1) { nodes { ${reactions} } }`)).toEqual({
    resolvedBy: { login: "contributor" },
    comments: { nodes: [{ reactions: { nodes: [{ user: { login: "reader" } }] } }] },
  });
});

test("a pull request needs a pushed branch with commits of its own, and opens once", async () => {
  const { refusal, local, repository } = await startWithPull();
  repository.push(local, "main:same");
  const open = (headRefName) =>
    refusal("createPullRequest", { repositoryId: repository.id, baseRefName: "main", headRefName, title: "Title" });
  expect(await open("missing")).toMatch(/must be a branch/);
  expect(await open("same")).toMatch(/No commits/);
  expect(await open("feature")).toMatch(/already exists/);
  repository.fork("tester").commit("feature", "More");
  expect(await open("tester:feature")).toBeUndefined();
  expect(repository.pulls.map((pull) => pull.headRepository.nameWithOwner)).toEqual(["acme/shop", "tester/shop"]);
});

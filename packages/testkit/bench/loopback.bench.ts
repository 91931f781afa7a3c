// Seeds issues and pages through them as a mirror would. The CPU time for each issue should not grow with their number.
import { startGitHub } from "@planwerk/testkit/github";

const query = `query($after: String) { repository(owner: "acme", name: "shop") {
  issues(first: 50, after: $after, orderBy: { field: UPDATED_AT, direction: ASC }) {
    pageInfo { endCursor hasNextPage }
    nodes {
      number title body state updatedAt author { login }
      labels(first: 20) { nodes { name } }
      closedByPullRequestsReferences(first: 5) { nodes { number } }
      comments(first: 50) { totalCount nodes { id body createdAt author { login } } }
    } } } }`;

await measure(1000);
const small = await measure(3000);
const large = await measure(30_000);
console.log(`30,000 issues: seeded in ${large.seeding.toFixed(1)} s of CPU, listed in ${large.listing.toFixed(1)} s`);
const growth = (large.seeding + large.listing) / (small.seeding + small.listing) / 10;
console.log(`CPU time for each issue, 30,000 against 3,000: ${growth.toFixed(2)} (target: about 1 or less)`);

async function measure(count: number): Promise<{ seeding: number; listing: number }> {
  const github = await startGitHub();
  const repository = github.addRepository("acme/shop");
  const started = cpuSeconds();
  for (let number = 1; number <= count; number++) {
    const createdAt = new Date(number * 60_000).toISOString();
    repository.addIssue({
      title: `Issue ${number}`,
      body: "text ".repeat(200),
      createdAt,
      labels: ["bug"],
      comments: ["One", "Two", "Three"],
    });
  }
  const seeded = cpuSeconds();
  const request = { method: "POST", headers: { authorization: `Bearer ${github.env.GH_TOKEN}` } };
  for (let page = { endCursor: null, hasNextPage: true }; page.hasNextPage; ) {
    const body = JSON.stringify({ query, variables: { after: page.endCursor } });
    const response = await fetch(github.env.GITHUB_GRAPHQL_URL, { ...request, body });
    page = JSON.parse(await response.text()).data.repository.issues.pageInfo;
  }
  const listed = cpuSeconds();
  await github.close();
  return { seeding: seeded - started, listing: listed - seeded };
}

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { assertObjectType, buildClientSchema, type GraphQLSchema, type IntrospectionQuery } from "graphql";

const features = {
  "sub-issues": [
    "Issue.parent",
    "Issue.subIssues",
    "Issue.subIssuesSummary",
    "Mutation.addSubIssue",
    "Mutation.removeSubIssue",
    "CreateIssueInput.parentIssueId",
  ],
  dependencies: [
    "Issue.blockedBy",
    "Issue.blocking",
    "Issue.issueDependenciesSummary",
    "Mutation.addBlockedBy",
    "Mutation.removeBlockedBy",
  ],
  "merge-queue": [
    "PullRequest.isMergeQueueEnabled",
    "PullRequest.isInMergeQueue",
    "PullRequest.mergeQueueEntry",
    "Mutation.enqueuePullRequest",
    "Mutation.dequeuePullRequest",
  ],
};

/** A group of fields that an Enterprise Server may lack, or one `Type.field`. */
export type Feature = keyof typeof features | `${string}.${string}`;

const schemas = new Map<string, GraphQLSchema>();

/** GitHub's published schema, less the features named. */
export function schemaWithout(missing: readonly Feature[]): GraphQLSchema {
  const key = missing.join();
  const schema = schemas.get(key) ?? build(missing.flatMap((name) => features[name as keyof typeof features] ?? name));
  schemas.set(key, schema);
  return schema;
}

function build(missing: string[]): GraphQLSchema {
  const introspection = readIntrospection();
  for (const [typeName, fieldName] of missing.map((name) => name.split("."))) {
    const type = introspection.__schema.types.find(({ name }) => name === typeName);
    const { fields, inputFields } = (type ?? {}) as Record<string, { name: string }[] | null>;
    const list = fields ?? inputFields ?? [];
    const index = list.findIndex(({ name }) => name === fieldName);
    if (index < 0) throw new Error(`GitHub's schema has no ${typeName}.${fieldName} to leave out.`);
    list.splice(index, 1);
  }
  const schema = buildClientSchema(introspection, { assumeValid: true });
  // Checks have no `fullDatabaseId`, and GitHub sends their 64-bit ids whole although the schema says Int.
  for (const name of ["CheckRun", "CheckSuite", "WorkflowRun"]) {
    Object.assign(assertObjectType(schema.getType(name)).getFields().databaseId ?? {}, {
      type: schema.getType("Float"),
    });
  }
  return schema;
}

/** Importing the package would also parse its second copy of the schema, and its exports hide this file. */
function readIntrospection(): IntrospectionQuery {
  const folders = createRequire(import.meta.url).resolve.paths("@octokit/graphql-schema") ?? [];
  const file = folders.map((folder) => join(folder, "@octokit/graphql-schema/schema.json")).find(existsSync);
  return JSON.parse(readFileSync(file ?? "", "utf8"));
}

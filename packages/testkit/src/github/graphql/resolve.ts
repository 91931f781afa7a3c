import { type GraphQLFieldResolver, type GraphQLResolveInfo, getNamedType, isInputObjectType } from "graphql";
import { unimplemented } from "../errors.js";
import { watch } from "../unread.js";
import { checkTypes } from "./checks.js";
import { paginate } from "./connection.js";
import type { Args, Context, Fields } from "./fields.js";
import { gitTypes } from "./git.js";
import { issueMutations } from "./issue-mutations.js";
import { itemTypes } from "./items.js";
import { pullMutations } from "./pull-mutations.js";
import { reviewTypes } from "./reviews.js";
import { rootTypes } from "./root.js";

const types: Record<string, Fields<never>> = {
  ...rootTypes,
  ...gitTypes,
  ...itemTypes,
  ...reviewTypes,
  ...checkTypes,
  Mutation: { ...issueMutations, ...pullMutations },
};

/** Resolves any field. One that nothing here knows, or an argument that its resolver ignored, is an error. */
export const resolveField: GraphQLFieldResolver<Args, Context, Args> = (source, args, context, info) => {
  const isMutation = info.parentType.name === "Mutation";
  const given: Args = isMutation ? args.input : args;
  const unread = new Set(Object.keys(given).filter((name) => isGiven(name, given[name], info)));
  const watched = unread.size === 0 ? given : watch(given, unread);

  let value = lookUp(source, watched, context, info);
  if (isMutation) value = { clientMutationId: watched.clientMutationId, ...(value as object) };
  if (getNamedType(info.returnType).name.endsWith("Connection") && value) value = paginate(value as unknown[], watched);
  if (unread.size > 0 && value != null)
    throw unimplemented(`"${[...unread].join()}" of ${info.parentType.name}.${info.fieldName}`);
  return value;
};

function lookUp(source: Args, args: Args, context: Context, { parentType, fieldName }: GraphQLResolveInfo): unknown {
  const resolver = types[parentType.name]?.[fieldName];
  if (resolver) return resolver(source as never, args, context);
  if (fieldName === "fullDatabaseId" && "databaseId" in source) return String(source.databaseId);
  if (fieldName in source && typeof source[fieldName] !== "function") return source[fieldName];
  throw unimplemented(`the field ${parentType.name}.${fieldName}`);
}

/** Whether the client chose this value, as opposed to the schema's default. */
function isGiven(name: string, value: unknown, { parentType, fieldName }: GraphQLResolveInfo): boolean {
  const args = parentType.getFields()[fieldName]?.args ?? [];
  const input = parentType.name === "Mutation" ? getNamedType(args[0]?.type) : undefined;
  const declared = isInputObjectType(input) ? input.getFields()[name] : args.find((one) => one.name === name);
  return value != null && value !== declared?.defaultValue;
}

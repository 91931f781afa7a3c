import {
  type FieldNode,
  type FragmentDefinitionNode,
  type GraphQLNamedType,
  type GraphQLObjectType,
  type GraphQLSchema,
  getArgumentValues,
  getNamedType,
  Kind,
  type OperationDefinitionNode,
  type SelectionSetNode,
} from "graphql";
import { Refusal } from "../errors.js";

interface Operation {
  schema: GraphQLSchema;
  definition: OperationDefinitionNode;
  fragments: FragmentDefinitionNode[];
  variables: Record<string, unknown>;
}

/** Counts nodes and points as GitHub does before it runs a query, and refuses one that breaks the paging rules. */
export function measure({ schema, definition, fragments, variables }: Operation): { nodes: number; cost: number } {
  let nodes = 0;
  let fetches = 0;

  function walk(
    selectionSet: SelectionSetNode | undefined,
    type: GraphQLNamedType | null | undefined,
    parents: number,
  ): void {
    for (const selection of selectionSet?.selections ?? []) {
      if (selection.kind === Kind.FIELD) visit(selection, type as GraphQLObjectType, parents);
      else {
        const isSpread = selection.kind === Kind.FRAGMENT_SPREAD;
        const fragment = isSpread ? fragments.find(({ name }) => name.value === selection.name.value) : selection;
        const condition = fragment?.typeCondition?.name.value;
        walk(fragment?.selectionSet, condition ? schema.getType(condition) : type, parents);
      }
    }
  }

  function visit(node: FieldNode, parent: GraphQLObjectType, parents: number): void {
    const field = node.name.value.startsWith("__") ? undefined : parent.getFields()[node.name.value];
    if (!field) return;
    const type = getNamedType(field.type);
    const size = type.name.endsWith("Connection")
      ? pageSize(node, getArgumentValues(field, node, variables))
      : undefined;
    if (size !== undefined) {
      fetches += parents;
      nodes += parents * size;
    }
    walk(node.selectionSet, type, parents * (size ?? 1));
  }

  walk(definition.selectionSet, schema.getRootType(definition.operation), 1);
  if (nodes > 500_000) {
    const message = `This query requests up to ${nodes.toLocaleString("en")} possible nodes which exceeds the maximum limit of 500,000.`;
    throw new Refusal(200, "MAX_NODE_LIMIT_EXCEEDED", message);
  }
  return { nodes, cost: Math.max(1, Math.round(fetches / 100)) };
}

/** A connection that is asked only for counts needs no size. */
function pageSize(node: FieldNode, { first, last }: { first?: unknown; last?: unknown }): number | undefined {
  const connection = `the \`${node.name.value}\` connection`;
  const size = first ?? last;
  if (first != null && last != null) {
    throw new Refusal(
      200,
      "INVALID_PAGINATION",
      `Passing both \`first\` and \`last\` to paginate ${connection} is not supported.`,
    );
  }
  if (typeof size !== "number") {
    const wantsItems = node.selectionSet?.selections.some(
      (one) => one.kind !== Kind.FIELD || /^(nodes|edges|pageInfo)$/.test(one.name.value),
    );
    if (!wantsItems) return undefined;
    const message = `You must provide a \`first\` or \`last\` value to properly paginate ${connection}.`;
    throw new Refusal(200, "MISSING_PAGINATION_BOUNDARIES", message);
  }
  if (size < 0 || size > 100) {
    throw new Refusal(
      200,
      "EXCESSIVE_PAGINATION",
      `Requesting ${size} records on ${connection} exceeds the limit of 100 records.`,
    );
  }
  return size;
}

import {
  type DocumentNode,
  executeSync,
  GraphQLError,
  type GraphQLSchema,
  getOperationAST,
  getVariableValues,
  Kind,
  parse,
  validate,
} from "graphql";
import { Refusal } from "../errors.js";
import { json, type Prepared, type Reply } from "../exchange.js";
import { measure } from "./cost.js";
import type { Context } from "./fields.js";
import { resolveField } from "./resolve.js";

export interface GraphqlBody {
  query?: string;
  variables?: Record<string, unknown> | null;
  operationName?: string;
}

const validated = new WeakMap<GraphQLSchema, Map<string, DocumentNode>>();

export function prepareGraphql(
  schema: GraphQLSchema,
  body: GraphqlBody,
  base: Omit<Context, "size" | "computing">,
): Prepared {
  const { query = "", operationName } = body;
  const variables = body.variables ?? {};
  try {
    const document = readDocument(schema, query);
    const definition = getOperationAST(document, operationName);
    if (!definition) throw new GraphQLError("An operation name is required");
    const { coerced, errors } = getVariableValues(schema, definition.variableDefinitions ?? [], variables);
    if (errors) throw errors[0];
    const fragments = document.definitions.filter((one) => one.kind === Kind.FRAGMENT_DEFINITION);
    const size = measure({ schema, definition, fragments, variables: coerced });
    const roots = definition.selectionSet.selections
      .filter((one) => one.kind === Kind.FIELD)
      .map((one) => one.name.value);

    const run = (partial?: string): Reply => {
      let failing = partial;
      const result = executeSync({
        schema,
        document,
        operationName,
        variableValues: variables,
        rootValue: {},
        contextValue: { ...base, size, computing: new Map() } satisfies Context,
        typeResolver: (value) => value.type,
        fieldResolver(source, args, context, info) {
          if (info.fieldName !== failing) return resolveField(source, args, context, info);
          failing = undefined;
          throw new Refusal(200, "RESOURCE_LIMITS_EXCEEDED", "Resource limits for this query exceeded.");
        },
      });
      return json(200, { data: result.data, errors: result.errors?.map(reportFieldError) });
    };
    return {
      operation: [...new Set(roots)].join(),
      isWrite: definition.operation === "mutation",
      query,
      variables,
      ...size,
      run,
    };
  } catch (error) {
    if (!(error instanceof GraphQLError || error instanceof Refusal)) throw error;
    const entry = error instanceof Refusal ? { type: error.type, message: error.message } : reportInvalid(error);
    return { operation: "invalid", isWrite: false, query, variables, run: () => json(200, { errors: [entry] }) };
  }
}

function readDocument(schema: GraphQLSchema, query: string): DocumentNode {
  const documents = validated.get(schema) ?? new Map<string, DocumentNode>();
  validated.set(schema, documents);
  const document = documents.get(query) ?? parse(query);
  const [problem] = documents.has(query) ? [] : validate(schema, document);
  if (problem) throw problem;
  documents.set(query, document);
  return document;
}

/** A client finds a missing feature by this message, so it has GitHub's wording. */
function reportInvalid({ message, locations }: GraphQLError): object {
  const [, fieldName, typeName] = /^Cannot query field "(\w+)" on type "(\w+)"/.exec(message) ?? [];
  if (!fieldName) return { message, locations };
  const extensions = { code: "undefinedField", typeName, fieldName };
  return { message: `Field '${fieldName}' doesn't exist on type '${typeName}'`, locations, extensions };
}

/** Any error but a refusal is a gap or fault of this server, and must not pass for GitHub's answer. */
function reportFieldError(error: GraphQLError): object {
  const { originalError, message, path, locations } = error;
  if (originalError instanceof Refusal) return { type: originalError.type, path, locations, message };
  if (message.startsWith("Int cannot represent non 32-bit")) {
    throw new Error(`${path?.join(".")} overflows: GitHub's ids have 64 bits, so ask for fullDatabaseId.`);
  }
  throw error;
}

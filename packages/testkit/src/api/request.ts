import type { IncomingHttpHeaders } from "node:http";

/** One Messages API request, as a script sees it. */
export interface ApiRequest {
  /** All the text of the conversation's user messages, without tool results. */
  text: string;
  system: string;
  /** The top-level keys of the reply schema, which tell one pass from another. Empty for a subagent. */
  schemaKeys: string[];
  model: string;
  effort: string | undefined;
  /** How many times the model has answered in this conversation: 0 for the first request. */
  turn: number;
  toolResults: ToolResult[];
  /** The names of the tools on offer. */
  tools: string[];
  /** Shared by all requests of a session, its subagents' and its resumed turns included. */
  sessionId: string;
  subagent: boolean;
  /** How many `cache_control` marks it carries. */
  breakpoints: number;
  headers: IncomingHttpHeaders;
  body: RequestBody;
}

export interface ToolResult {
  tool: string;
  text: string;
  isError: boolean;
}

export interface RequestBody {
  model: string;
  stream?: boolean;
  system?: string | Block[];
  tools?: (Block & { input_schema?: { properties?: object } })[];
  messages: { role: string; content: string | Block[] }[];
  output_config?: { effort?: string };
  safeguards?: unknown;
}

export interface Block {
  type?: string;
  text?: string;
  id?: string;
  name?: string;
  tool_use_id?: string;
  content?: string | Block[];
  is_error?: boolean;
  cache_control?: unknown;
}

export function viewRequest(body: RequestBody, headers: IncomingHttpHeaders): ApiRequest {
  const tools = body.tools ?? [];
  const blocksFrom = (role: string): Block[] =>
    body.messages.filter((message) => message.role === role).flatMap((message) => blocksOf(message.content));
  const toolNames = new Map(blocksFrom("assistant").map((block) => [block.id, block.name]));
  return {
    text: textOf(blocksFrom("user")),
    system: textOf(body.system),
    schemaKeys: Object.keys(tools.find((tool) => tool.name === "StructuredOutput")?.input_schema?.properties ?? {}),
    model: body.model,
    effort: body.output_config?.effort,
    turn: body.messages.filter((message) => message.role === "assistant").length,
    toolResults: blocksFrom("user")
      .filter((block) => block.type === "tool_result")
      .map((block) => ({
        tool: toolNames.get(block.tool_use_id) ?? "",
        text: textOf(block.content),
        isError: block.is_error === true,
      })),
    tools: tools.map((tool) => tool.name ?? ""),
    sessionId: String(headers["x-claude-code-session-id"] ?? ""),
    subagent: "x-claude-code-agent-id" in headers,
    breakpoints: inCacheOrder(body).filter((block) => block.cache_control).length,
    headers,
    body,
  };
}

/** Every block of a request in the order that prefixes are cached: tools, system, messages. */
export function inCacheOrder(body: RequestBody): Block[] {
  const messages = body.messages.flatMap(({ role, content }) => blocksOf(content).map((block) => ({ role, ...block })));
  return [...(body.tools ?? []), ...blocksOf(body.system), ...messages];
}

function blocksOf(content: string | Block[] = []): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

function textOf(content: string | Block[] | undefined): string {
  return blocksOf(content)
    .flatMap((block) => block.text ?? [])
    .join("\n");
}

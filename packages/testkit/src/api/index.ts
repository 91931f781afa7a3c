export type { ApiRequest, ToolResult } from "./request.js";
export { type ScriptedApi, type ScriptedApiOptions, startScriptedApi } from "./server.js";
export {
  type Answer,
  bash,
  call,
  commit,
  costing,
  delayed,
  delegate,
  handBack,
  hang,
  httpError,
  refuse,
  reply,
  type Script,
  type Step,
  say,
  sequence,
  together,
  usageLimit,
  withUsage,
  write,
} from "./steps.js";

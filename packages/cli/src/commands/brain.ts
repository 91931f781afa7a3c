import type { Command } from "commander";
import type { Action } from "../invocation.js";
import { defineMemory } from "./brain-memory.js";

export function define(command: Command, action: Action): void {
  defineMemory(command, action);
}

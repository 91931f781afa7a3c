import { Command, type ParseOptionsResult } from "commander";
import { boolean } from "./values.js";

/** A command whose switches also take `=true` and `=false`, as planwerk-agent's do and as workflow files write them. */
export class CommandWithSwitches extends Command {
  override createCommand(name?: string): Command {
    return new CommandWithSwitches(name);
  }

  override parseOptions(args: string[]): ParseOptionsResult {
    const end = args.includes("--") ? args.indexOf("--") : args.length;
    const off: string[] = [];
    const spelled = args.slice(0, end).flatMap((arg) => {
      const [, name = "", value = ""] = /^(--[\w-]+)=(.*)$/s.exec(arg) ?? [];
      const option = this.options.find(({ long, required, optional }) => long === name && !required && !optional);
      if (!option) return arg;
      if (this.isOn(name, value)) return name;
      if (!option.negate) off.push(option.attributeName());
      return [];
    });
    const result = super.parseOptions([...spelled, ...args.slice(end)]);
    // Off is a value, which beats the config file. As a default it conflicts with no other flag.
    for (const key of off) this.setOptionValueWithSource(key, false, "default");
    return result;
  }

  private isOn(name: string, value: string): boolean {
    try {
      return boolean(value);
    } catch {
      return this.error(`error: ${name} takes true, false or no value.`);
    }
  }
}

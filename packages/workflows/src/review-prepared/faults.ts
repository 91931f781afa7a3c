import type { FeatureSpec } from "../stages/feature-spec.js";

export interface SpecFault {
  pointer: string;
  /** It names no position, so it stays the same when items move. */
  message: string;
}

/** What needs no judgment: an id that is used twice, and a reference to a requirement that does not exist. */
export function faultsOf({ requirements, tasks, test_specifications }: FeatureSpec): SpecFault[] {
  const known = new Set(requirements?.map(({ id }) => id));
  const dangling = (pointer: string, id?: string | null): SpecFault[] =>
    id && !known.has(id) ? [{ pointer, message: `No requirement has the id ${id}` }] : [];
  return [
    ...repeated("requirements", requirements ?? []),
    ...repeated("tasks", tasks ?? []),
    ...(tasks ?? []).flatMap((task, t) =>
      (task.requirements ?? []).flatMap((id, r) => dangling(`tasks[${t}].requirements[${r}]`, id)),
    ),
    ...(test_specifications ?? []).flatMap((test, t) =>
      dangling(`test_specifications[${t}].requirement_id`, test.requirement_id),
    ),
  ];
}

function repeated(key: string, items: readonly { id?: string | null }[]): SpecFault[] {
  const seen = new Set<string>();
  const faults: SpecFault[] = [];
  for (const [index, { id }] of items.entries()) {
    if (!id) continue;
    if (seen.has(id)) faults.push({ pointer: `${key}[${index}].id`, message: `Two ${key} have the id ${id}` });
    seen.add(id);
  }
  return faults;
}

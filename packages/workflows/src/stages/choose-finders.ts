import { type Finder, SPECIALTIES, type Specialty, specialistPass } from "@planwerk/prompts";

/** A finder, and the changes that are worth running it on. */
export interface GatedFinder {
  pass: Finder;
  /** Without it, the finder always runs. */
  gate?: { opens(path: string): boolean; otherwise: string };
}

// YAML is not here: manifests and workflows run in production as code does.
const NOT_SOURCE =
  /\.(?:md|markdown|mdx|rst|adoc|asciidoc|txt|json|toml|ini|cfg|conf|xml|properties|env|csv|tsv|lock|png|jpe?g|gif|svg|ico|webp|pdf)$/i;
const API =
  /(?:^|\/)(?:apis?|routes?|routers?|handlers?|controllers?|endpoints?)\/|(?:handler|route|controller|openapi|swagger)[^/]*$|\.(?:proto|graphql)$/i;

const source = { opens: (path: string) => !NOT_SOURCE.test(path), otherwise: "no source file changed" };

/** A missed vulnerability or destructive migration costs too much for those two to be gated. */
const GATES: Record<Specialty, GatedFinder["gate"]> = {
  security: undefined,
  "data-migration": undefined,
  testing: source,
  performance: source,
  maintainability: source,
  "api-contract": { opens: (path) => API.test(path), otherwise: "no API file changed" },
};

export function specialists(): GatedFinder[] {
  return SPECIALTIES.map((specialty) => ({ pass: specialistPass(specialty), gate: GATES[specialty] }));
}

export function findersFor(finders: readonly GatedFinder[], paths: readonly string[]): Finder[] {
  return finders.filter(({ gate }) => !gate || paths.some(gate.opens)).map(({ pass }) => pass);
}

import type { Language } from "./schema.js";

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** What every project of a language starts with. Reviews read these to choose patterns and language versions. */
export const MANIFESTS: Record<Language, Record<string, string>> = {
  typescript: {
    "package.json": json({ name: "service", private: true, type: "module", engines: { node: ">=20.19" } }),
    "tsconfig.json": json({
      compilerOptions: { strict: true, target: "ES2023", lib: ["ES2023"], module: "NodeNext", types: ["node"] },
    }),
  },
  python: {
    "pyproject.toml": '[project]\nname = "service"\nversion = "1.0.0"\nrequires-python = ">=3.9"\n',
    "tests/__init__.py": "",
  },
  go: { "go.mod": "module example.com/service\n\ngo 1.22\n" },
  rust: { "Cargo.toml": '[package]\nname = "service"\nversion = "1.0.0"\nedition = "2021"\nrust-version = "1.80"\n' },
  java: {
    "pom.xml": `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId>
  <artifactId>service</artifactId>
  <version>1.0.0</version>
  <properties>
    <maven.compiler.release>17</maven.compiler.release>
  </properties>
</project>
`,
  },
};

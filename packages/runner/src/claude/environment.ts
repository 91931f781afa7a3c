import { delimiter, isAbsolute } from "node:path";
import type { Environment } from "@planwerk/core/fs";

export const GITHUB_TOKENS = ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

const SYSTEM = names(`
  PATH HOME USER LOGNAME SHELL TMPDIR TERM TZ LANG LANGUAGE LC_* XDG_* CI NO_COLOR DO_NOT_TRACK
  HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
  SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS CURL_CA_BUNDLE REQUESTS_CA_BUNDLE
  GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL
  GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM GNUPGHOME GPG_TTY`);

const TOOLCHAINS = names(`
  GOROOT GOPATH GOBIN GOCACHE GOMODCACHE GOFLAGS GOTOOLCHAIN GOPRIVATE CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME
  RUSTUP_TOOLCHAIN JAVA_HOME MAVEN_HOME GRADLE_USER_HOME ANDROID_HOME DOTNET_ROOT VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT
  NVM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME GEM_HOME GEM_PATH ASDF_DATA_DIR MISE_DATA_DIR CC CXX PKG_CONFIG_PATH
  LD_LIBRARY_PATH SDKROOT DEVELOPER_DIR`);

// Other CLAUDE_CODE_ variables change what a session does, or describe the session that started us.
const CLAUDE = names(`
  ANTHROPIC_* CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_USE_* CLAUDE_CODE_SKIP_* CLAUDE_CODE_CLIENT_*
  CLAUDE_CODE_API_KEY_HELPER_TTL_MS CLAUDE_CODE_ENABLE_AUTO_MODE CLAUDE_CODE_MAX_RETRIES CLAUDE_CODE_MAX_OUTPUT_TOKENS
  API_TIMEOUT_MS CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS DISABLE_TELEMETRY
  DISABLE_ERROR_REPORTING DISABLE_AUTOUPDATER DISABLE_PROMPT_CACHING`);

/** A cloud's credentials are passed only when Claude Code is set to use that cloud. */
const CLOUDS: Record<string, string[]> = {
  CLAUDE_CODE_USE_BEDROCK: names("AWS_*"),
  CLAUDE_CODE_USE_MANTLE: names("AWS_*"),
  CLAUDE_CODE_USE_ANTHROPIC_AWS: names("AWS_*"),
  CLAUDE_CODE_USE_VERTEX: names("GOOGLE_* GCLOUD_PROJECT CLOUDSDK_* CLOUD_ML_REGION VERTEX_REGION_*"),
  CLAUDE_CODE_USE_FOUNDRY: names("AZURE_*"),
};

/** The variables that a session, and so every command it runs, may see. */
export function allowedEnvironment(env: Environment, passEnv: readonly string[]): Record<string, string> {
  const clouds = Object.entries(CLOUDS).flatMap(([flag, patterns]) => (isOn(env[flag]) ? patterns : []));
  const patterns = [...SYSTEM, ...TOOLCHAINS, ...CLAUDE, ...clouds, ...passEnv];
  const allowed: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined || GITHUB_TOKENS.includes(name)) continue;
    if (patterns.some((pattern) => matches(pattern, name))) allowed[name] = value;
  }
  // A relative entry would let the checkout supply `claude` or `git`.
  allowed.PATH = (allowed.PATH ?? "").split(delimiter).filter(isAbsolute).join(delimiter) || "/usr/bin:/bin";
  return allowed;
}

function matches(pattern: string, name: string): boolean {
  return pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
}

function isOn(value = ""): boolean {
  return /^(1|true|yes|on)$/i.test(value.trim());
}

function names(list: string): string[] {
  return list.trim().split(/\s+/);
}

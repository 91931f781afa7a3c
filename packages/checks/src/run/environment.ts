import { redact } from "@planwerk/core";
import type { Environment } from "@planwerk/core/fs";

/** What toolchains need to find themselves. */
const HARMLESS =
  /^(?:PATH|PATHEXT|HOME|USER|LOGNAME|SHELL|TERM|TZ|LANG|LANGUAGE|LC_\w+|TMPDIR|TEMP|TMP|SYSTEMROOT|CI|NO_COLOR|DO_NOT_TRACK|XDG_(?:CACHE|DATA|STATE)_HOME|(?:HTTPS?|NO)_PROXY|SSL_CERT_(?:FILE|DIR)|NODE_(?:ENV|PATH|OPTIONS|EXTRA_CA_CERTS)|(?:CARGO|RUSTUP|JAVA|PNPM|VOLTA|COREPACK|GEM)_HOME|RUSTUP_TOOLCHAIN|GO(?:ROOT|PATH|CACHE|MODCACHE|FLAGS|PROXY|TOOLCHAIN)|PYTHONPATH|PYENV_(?:ROOT|VERSION)|VIRTUAL_ENV|CONDA_PREFIX|GIT_CONFIG_NOSYSTEM)$/i;

/** Set by a git hook or a test runner above us, for itself. A check that saw them would act on the wrong thing. */
const INHERITED_BY_MISTAKE =
  /^(?:GIT_(?:DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR)|NODE_TEST_CONTEXT|npm_config_local_prefix)$/;

/** The environment of a check. With `withhold`, it has only variables that are known to be harmless, and `passEnv`. */
export function checkEnvironment(env: Environment, withhold: boolean, passEnv: readonly string[] = []): Environment {
  const kept = Object.entries(env).filter(([name, value = ""]) => {
    if (INHERITED_BY_MISTAKE.test(name)) return false;
    return !withhold || passEnv.includes(name) || (HARMLESS.test(name) && redact(value) === value);
  });
  // With CI set, test runners neither watch nor write snapshots.
  return { CI: "true", PYTHONDONTWRITEBYTECODE: "1", ...Object.fromEntries(kept) };
}

#!/usr/bin/env bash
# Installs what the job lacks of planwerk and Claude Code, outside the workspace.
set -euo pipefail

folder=$(mktemp -d "$RUNNER_TEMP/planwerk-tools.XXXXXX")
tools=$folder/node_modules/.bin
packages=()
[ -n "$INPUT_BINARY_PATH" ] || packages+=("@planwerk/cli@${INPUT_VERSION:-latest}")
command -v claude >/dev/null || packages+=("@anthropic-ai/claude-code")

# In the workspace, npm would obey the .npmrc of whatever is checked out.
cd "$folder"
# The newest npm runs only the install scripts that a project allows, and Claude Code's puts its binary in place.
echo '{ "private": true, "allowScripts": { "@anthropic-ai/claude-code": true } }' >package.json
[ ${#packages[@]} -eq 0 ] || npm install --no-audit --no-fund --no-update-notifier -- "${packages[@]}"

{
  echo "tools=$tools"
  echo "binary=${INPUT_BINARY_PATH:-$tools/planwerk}"
} >>"$GITHUB_OUTPUT"

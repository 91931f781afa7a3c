#!/usr/bin/env bash
# Lints every GitHub Actions workflow in the repository, and action.yml with them.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if ! command -v actionlint >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo "Install actionlint, or micromamba so that it can be fetched from conda-forge." >&2
    exit 1
  fi
  micromamba create -q -y -p "$scratch/tools" -c conda-forge actionlint
  PATH=$scratch/tools/bin:$PATH
fi

# actionlint checks an action's inputs and outputs only when the action is local, so it gets copies that say `./`.
copy=$scratch/repository
mkdir -p "$copy/.git" "$copy/.github/workflows"
cp action.yml "$copy"
workflows=()
while IFS= read -r file; do
  mkdir -p "$copy/$(dirname "$file")"
  sed 's|uses: your-org/planwerk@[^ ]*|uses: ./|' "$file" >"$copy/$file"
  workflows+=("$file")
done < <(grep -rl --include='*.yml' --include='*.yaml' --exclude-dir={node_modules,fixtures,cases} '^jobs:' .)

cd "$copy"
actionlint "${workflows[@]}"
echo "actionlint passed ${#workflows[@]} workflows."

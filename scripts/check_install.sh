#!/usr/bin/env bash
# Installs the committed project from its package and from its git repository, and runs each story
# system from an empty folder. The builds are unoptimised, since only what is embedded is in question.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$project/target/install

expect() {
  local pattern=$1 output
  shift
  output=$("$@" </dev/null)
  grep -q "$pattern" <<<"$output" || { echo "'$*' did not print '$pattern':"; echo "$output"; exit 1; }
}

try() (
  quickstep=$1/bin/quickstep
  cd "$(mktemp -d -p "$scratch")"
  expect '38-year-old' "$quickstep" run -q 'NPC {group:sfpd age:38}'
  expect '.\{60\}' "$quickstep" run -q 'Tale {villain:witch conflict:abduction}'
  expect '"morals"' "$quickstep" run -q 'Persona ?who' --format json
  expect '1[.)] ' "$quickstep" play -q ArgumentBox
)

cd "$project"
cargo package --quiet --no-verify --allow-dirty
tar -xf "$(ls -t "$CARGO_TARGET_DIR"/package/*.crate | head -n 1)" -C "$scratch"
cargo install --quiet --locked --debug --path "$scratch"/quickstep-lang-* --root "$scratch/packaged"
try "$scratch/packaged"

cargo install --quiet --locked --debug --git "file://$project" quickstep-lang --root "$scratch/cloned"
try "$scratch/cloned"
echo "Both installations work."

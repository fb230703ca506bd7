#!/usr/bin/env bash
# Pins the image's packages. Run it after a change to pyproject.toml; --upgrade takes newer releases.
set -euo pipefail
cd "$(dirname "$0")/../.."

pin() {
  uv pip compile --quiet --python-version 3.11 --python-platform x86_64-manylinux_2_36 \
    --only-binary :all: --no-annotate --custom-compile-command deploy/image/pin.sh "$@"
}

pin pyproject.toml --output-file deploy/image/requirements.txt "$@"
echo hatchling | pin - --output-file deploy/image/build-requirements.txt "$@"

#!/usr/bin/env bash
# Checks the files in deploy/, with no cluster and no Docker engine.
# Usage: validate.sh [compose] [kubernetes] [prometheus]    (all three by default)
set -euo pipefail
cd "$(dirname "$0")"

validate_compose() {
  local compose=(docker compose)
  if command -v docker-compose >/dev/null; then compose=(docker-compose); fi
  TAMIZ_API_KEYS=key GRAFANA_PASSWORD=password "${compose[@]}" config --quiet
  echo "compose.yaml is valid"
}

validate_kubernetes() {
  rendered=$(mktemp -d)
  trap 'rm -r "$rendered"' EXIT
  kustomize build kubernetes --output "$rendered"
  kubernetes-validate --strict "$rendered"/*.yaml kubernetes/job.yaml
}

validate_prometheus() {
  promtool check config prometheus/prometheus.yml
  promtool test rules prometheus/rules.test.yml
}

if (($# == 0)); then set -- compose kubernetes prometheus; fi
for part; do "validate_$part"; done

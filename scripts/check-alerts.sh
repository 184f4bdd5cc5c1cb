#!/bin/sh
# Checks the alert rules with promtool. conda-forge's Prometheus lacks it, so without one on the PATH it comes from Debian's package.
set -eu
cd "$(dirname "$0")/../deploy/dashboards"

if ! command -v promtool >/dev/null; then
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  # Private package lists, so that no root is needed.
  mkdir -p "$scratch/lists/partial"
  apt="apt-get -qq -o Dir::State::Lists=$scratch/lists -o Dir::Cache=$scratch -o APT::Sandbox::User=$(id -un)"
  $apt update
  (cd "$scratch" && { $apt download promtool 2>/dev/null || $apt download prometheus; } && dpkg-deb -x ./*.deb .)
  PATH=$scratch/usr/bin:$PATH
fi

promtool check rules alerts.yaml
promtool test rules ../../test/deploy/alerts.promtool.yaml ../../test/cases/alerts.promtool.yaml

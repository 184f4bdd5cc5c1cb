#!/bin/sh
# Installs the package outside the checkout, from `npm pack` and from a git URL, and runs it there.
# It needs the npm registry, so it is not among the tests, which have no network.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

check() {
  mkdir "$scratch/$1"
  cd "$scratch/$1"
  echo '{"private": true}' >package.json
  npm install --silent --no-audit --no-fund "$2"
  bulkhead=node_modules/.bin/bulkhead
  test "$($bulkhead version)" = "$(node -p "require('$checkout/package.json').version")"
  node_modules/.bin/kubectl-bulkhead --help | grep -q '^Usage: kubectl bulkhead'
  node_modules/.bin/kubectl_complete-bulkhead sta | grep -qx status
  $bulkhead crds | grep -q 'name: httpproxies.projectcontour.io'
  $bulkhead bootstrap - | grep -q DELTA_GRPC
  # Getting as far as the kubeconfig means that the whole controller and its protos have loaded.
  $bulkhead serve --insecure --kubeconfig missing 2>&1 | grep -q 'cannot use the kubeconfig missing'
  # This message is in Gateway API's schemas, and takes the CEL library to find.
  $bulkhead check "$checkout/test/inspect/refused-route.yaml" | grep -q 'Must have port for Service reference'
  echo "The package works from $1."
}

# A repository of the files as they are now, whether or not they are committed.
git init --quiet "$scratch/source"
(cd "$checkout" && git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read -cT -) |
  tar -xC "$scratch/source"
git -C "$scratch/source" add --all
git -C "$scratch/source" -c user.name=check -c user.email=check@localhost commit --quiet --message check
check git "git+file://$scratch/source"

# Packing builds again, so it is done in the copy: a suite may be running the checkout's build.
ln -s "$checkout/node_modules" "$scratch/source/node_modules"
(cd "$scratch/source" && npm pack --silent --pack-destination "$scratch" >/dev/null)
check tarball "$scratch"/bulkhead-*.tgz

#!/bin/sh
# Installs the widgets and bundles the pages into .cache/widgets, outside the tracked tree.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
cache="$here/../../../../.cache/widgets"
mkdir -p "$cache"
cd "$cache"
if ! cmp -s "$here/package.json" installed.json; then
    cp "$here/package.json" package.json
    npm install --no-audit --no-fund --no-package-lock --ignore-scripts --loglevel=error
    cp package.json installed.json
fi
NODE_PATH="$PWD/node_modules" node_modules/.bin/esbuild "$here/react.jsx" "$here/vue.js" --outdir=dist \
    --bundle --minify --jsx=automatic --log-level=warning --alias:vue=vue/dist/vue.cjs.prod.js

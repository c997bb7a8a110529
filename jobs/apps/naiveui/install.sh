#!/bin/bash
# Installs Naive UI and bundles the contract register.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$CACHE/naiveui-2.45.3"
cd "$CACHE/naiveui-2.45.3"
cp "$here"/{package.json,app.js} .
[ -x node_modules/.bin/esbuild ] || npm install --no-audit --no-fund --no-package-lock
node_modules/.bin/esbuild app.js --bundle --minify --outfile=site/app.js --log-level=warning \
  --alias:vue=vue/dist/vue.esm-bundler.js --define:process.env.NODE_ENV='"production"'
cp "$here/index.html" site/

#!/bin/bash
# Installs Shoelace under $CACHE, and puts the page beside it.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$CACHE/shoelace-2.20.1"
cd "$CACHE/shoelace-2.20.1"
if [ ! -e complete ]; then
  npm install --prefix . --silent --no-audit --no-fund --save-exact @shoelace-style/shoelace@2.20.1 esbuild@0.24.2
  touch complete
fi
cp "$here/main.js" .
node_modules/.bin/esbuild main.js --bundle --minify --log-level=error --outfile=public/main.js
cp "$here/index.html" public/

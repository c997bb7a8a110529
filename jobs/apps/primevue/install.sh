#!/bin/bash
# Installs PrimeVue under $CACHE, and bundles the page there.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$CACHE/primevue-4.3.9"
cd "$CACHE/primevue-4.3.9"
if [ ! -e complete ]; then
  npm install --prefix . --silent --no-audit --no-fund --save-exact \
    primevue@4.3.9 @primeuix/themes@1.2.3 vue@3.5.13 quill@2.0.3 esbuild@0.24.2
  touch complete
fi
cp "$here/main.js" .
node_modules/.bin/esbuild main.js --bundle --minify --log-level=error --outfile=public/main.js \
  --alias:vue=vue/dist/vue.esm-bundler.js --define:__VUE_OPTIONS_API__=true --define:__VUE_PROD_DEVTOOLS__=false
cp "$here/index.html" public/

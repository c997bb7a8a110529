#!/bin/bash
# Installs Mantine from npm, and bundles the page into $CACHE.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
home=${CACHE:?}/mantine-8.3.8-page
mkdir -p "$home/public"
cd "$home"
if ! cmp -s "$here/package.json" installed.json; then
    cp "$here/package.json" .
    npm install --no-audit --no-fund --no-package-lock
    cp package.json installed.json
fi
cp "$here/app.jsx" .
cp "$here/index.html" public/
npm run --silent build

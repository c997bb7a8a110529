#!/bin/bash
# Installs jQuery UI, Select2 and DataTables.
set -eu
target="$CACHE/jqueryui-1.13.3"
[ -e "$target/installed" ] && exit
mkdir -p "$target"
cp "$(dirname "$0")/package.json" "$target"
cd "$target"
npm install --no-audit --no-fund --no-package-lock
touch installed

#!/bin/sh
# bundle.sh SOURCE NAME: builds SOURCE/app.jsx into $CACHE/NAME/public, again only when the source has changed.
set -eu
source=$(cd "$1" && pwd)
build="${CACHE:?}/$2"
stamp=$(cat "$source/package.json" "$source/app.jsx" "$source/index.html" | sha256sum)
[ "$(cat "$build/built" 2>/dev/null)" = "$stamp" ] && exit 0
mkdir -p "$build/public"
cd "$build"
cp "$source/package.json" "$source/app.jsx" .
cp "$source/index.html" public/
npm install --silent --no-audit --no-fund --ignore-scripts
node_modules/.bin/esbuild app.jsx --bundle --minify --jsx=automatic --log-level=error --outdir=public
# Web fonts would be fetched from the internet, so the page uses the system's.
sed -i 's/@font-face{[^}]*}//g' public/app.css
echo "$stamp" > built

#!/bin/sh
# Fetches the browser builds of Vue and Element Plus. The page needs no build step.
set -eu
home="$CACHE/elementplus-2.14.9"
[ -e "$home/built" ] && exit 0
mkdir -p "$home"
npm install --prefix "$home" --no-audit --no-fund --no-package-lock --save-exact element-plus@2.14.9 vue@3.5.49
touch "$home/built"

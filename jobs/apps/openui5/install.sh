#!/bin/sh
# The npm packages of OpenUI5 are sources. This builds their bundles and the theme once, which takes a few minutes.
set -eu
UI5=1.136.20
home="$CACHE/openui5-$UI5"
[ -e "$home/built" ] && exit 0
mkdir -p "$home/webapp"
cd "$home"
echo '{"name": "suppliers", "version": "1.0.0", "private": true}' > package.json
echo '{"sap.app": {"id": "suppliers", "type": "application"}}' > webapp/manifest.json
printf 'specVersion: "4.0"\ntype: application\nmetadata:\n  name: suppliers\n' > ui5.yaml
npm install --no-audit --no-fund --no-package-lock --save-exact \
    "@openui5/sap.m@$UI5" "@openui5/themelib_sap_horizon@$UI5" @ui5/cli@4.0.69
NO_UPDATE_NOTIFIER=1 UI5_DATA_DIR="$home/ui5-data" node_modules/.bin/ui5 build --all --dest dist
touch built

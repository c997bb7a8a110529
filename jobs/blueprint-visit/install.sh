#!/bin/sh
# Builds the visitor desk with Blueprint.
exec sh "$(dirname "$0")/../apps/bundle.sh" "$(dirname "$0")/../apps/blueprint" blueprint-6.20.0

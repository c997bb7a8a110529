#!/bin/sh
# Usage: serve.sh PORT DATA
exec sh "$(dirname "$0")/../apps/openui5/serve.sh" "$@"

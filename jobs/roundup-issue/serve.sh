#!/bin/bash
# Usage: serve.sh PORT DATA
exec bash "$(dirname "$0")/../apps/roundup/serve.sh" "$@"

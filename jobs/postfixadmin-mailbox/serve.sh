#!/bin/bash
# serve.sh PORT DATA
exec bash "$(dirname "$0")/../apps/postfixadmin/serve.sh" "$@"

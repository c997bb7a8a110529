#!/bin/bash
# serve.sh PORT DATA
exec bash "$(dirname "$0")/../apps/mantine/serve.sh" "$@"

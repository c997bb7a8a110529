#!/bin/bash
# serve.sh PORT DATA. Both wordpress jobs start from the same data.
exec bash "$(dirname "$0")/../apps/wordpress/serve.sh" "$@"

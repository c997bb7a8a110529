#!/bin/bash
# serve.sh PORT DATA. Both roundcube jobs start from the same data.
exec bash "$(dirname "$0")/../apps/roundcube/serve.sh" "$@"

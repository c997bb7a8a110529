#!/bin/bash
# serve.sh PORT DATA. Both phpmyadmin jobs start from the same data.
exec bash "$(dirname "$0")/../apps/phpmyadmin/serve.sh" "$@"

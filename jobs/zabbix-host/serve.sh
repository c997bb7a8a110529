#!/bin/bash
# serve.sh PORT DATA
exec bash "$(dirname "$0")/../apps/zabbix/serve.sh" "$@"

#!/bin/bash
exec bash "$(dirname "$0")/../apps/zabbix/install.sh"

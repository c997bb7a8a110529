#!/bin/sh
exec sh "$(dirname "$0")/../apps/nicegui/install.sh"

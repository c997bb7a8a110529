#!/bin/sh
# Builds the equipment register with Carbon.
exec sh "$(dirname "$0")/../apps/bundle.sh" "$(dirname "$0")/../apps/carbon" carbon-1.117.0

#!/bin/sh
exec sh "$(dirname "$0")/../apps/rt/install.sh"

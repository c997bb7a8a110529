#!/bin/sh
exec sh "$(dirname "$0")/../apps/openui5/install.sh"

#!/bin/sh
exec sh "$(dirname "$0")/../apps/elementplus/install.sh"

#!/bin/sh
exec sh "$(dirname "$0")/../apps/wagtail/install.sh"

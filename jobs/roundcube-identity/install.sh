#!/bin/bash
# Both roundcube jobs use the same installation.
exec bash "$(dirname "$0")/../apps/roundcube/install.sh"

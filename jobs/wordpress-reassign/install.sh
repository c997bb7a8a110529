#!/bin/bash
# Both wordpress jobs use the same installation.
exec bash "$(dirname "$0")/../apps/wordpress/install.sh"

#!/bin/bash
# Both phpmyadmin jobs use the same installation.
exec bash "$(dirname "$0")/../apps/phpmyadmin/install.sh"

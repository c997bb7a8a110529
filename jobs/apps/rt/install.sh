#!/bin/sh
# Installs Request Tracker 5 from Debian, with its SQLite driver and the libraries of its own web server.
set -eu
set -- request-tracker5 rt5-db-sqlite rt5-standalone
dpkg -s "$@" > /dev/null 2>&1 && exit 0
DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y --no-install-recommends "$@"

#!/bin/bash
exec bash "$(dirname "$0")/../apps/trac/install.sh"

#!/bin/bash
exec bash "$(dirname "$0")/../apps/shaarli/install.sh"

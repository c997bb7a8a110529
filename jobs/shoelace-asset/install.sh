#!/bin/bash
exec bash "$(dirname "$0")/../apps/shoelace/install.sh"

#!/bin/bash
exec bash "$(dirname "$0")/../apps/oscar/install.sh"

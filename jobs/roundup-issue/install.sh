#!/bin/bash
exec bash "$(dirname "$0")/../apps/roundup/install.sh"

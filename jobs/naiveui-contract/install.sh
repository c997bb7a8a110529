#!/bin/bash
exec bash "$(dirname "$0")/../apps/naiveui/install.sh"

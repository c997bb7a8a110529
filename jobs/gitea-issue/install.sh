#!/bin/bash
exec bash "$(dirname "$0")/../apps/gitea/install.sh"

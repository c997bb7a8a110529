#!/bin/bash
# Installs Gitea, with the git that it needs, from conda-forge.
set -eu
prefix="$CACHE/gitea-1.25.5"
[ -x "$prefix/bin/gitea" ] || micromamba create -y -q -p "$prefix" -c conda-forge gitea=1.25.5

#!/bin/sh
# Installs Django with the Unfold admin theme.
exec sh "$(dirname "$0")/../apps/venv.sh" unfold-0.91.0 django-unfold==0.91.0 django==5.2.20

#!/bin/bash
exec bash "$(dirname "$0")/../apps/vuetify/install.sh"

#!/bin/bash
exec bash "$(dirname "$0")/../apps/primevue/install.sh"

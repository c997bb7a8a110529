#!/bin/bash
exec bash "$(dirname "$0")/../apps/jqueryui/install.sh"

#!/bin/bash
exec bash "$(dirname "$0")/../apps/flaskadmin/install.sh"

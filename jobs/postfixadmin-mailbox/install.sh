#!/bin/bash
exec bash "$(dirname "$0")/../apps/postfixadmin/install.sh"

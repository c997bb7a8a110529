#!/bin/bash
exec bash "$(dirname "$0")/../apps/helpdesk/install.sh"

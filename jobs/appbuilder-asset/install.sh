#!/bin/bash
exec bash "$(dirname "$0")/../apps/appbuilder/install.sh"

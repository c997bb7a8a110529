#!/bin/bash
exec bash "$(dirname "$0")/../apps/ihatemoney/install.sh"

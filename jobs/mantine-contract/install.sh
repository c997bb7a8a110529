#!/bin/bash
exec bash "$(dirname "$0")/../apps/mantine/install.sh"

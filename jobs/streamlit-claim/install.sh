#!/bin/bash
exec bash "$(dirname "$0")/../apps/streamlit/install.sh"

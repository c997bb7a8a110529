#!/bin/sh
# Installs SQLAdmin and a server for it.
exec sh "$(dirname "$0")/../apps/venv.sh" sqladmin-0.32.0 \
    sqladmin==0.32.0 sqlalchemy==2.0.59 uvicorn==0.59.0

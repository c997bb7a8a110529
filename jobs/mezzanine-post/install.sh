#!/bin/sh
# Installs the Mezzanine CMS.
exec sh "$(dirname "$0")/../apps/venv.sh" mezzanine-6.1.1 mezzanine==6.1.1 django==4.2.20 setuptools==80.9.0

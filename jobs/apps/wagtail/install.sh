#!/bin/sh
# Installs Wagtail in a virtual environment, and migrates an empty database that each start copies.
set -eu
# Wagtail draws in the system's font, and the turns were recorded with this one.
dpkg -s fonts-noto-core > /dev/null 2>&1 ||
    DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y --no-install-recommends fonts-noto-core
app=$(cd "$(dirname "$0")" && pwd)
home="$CACHE/wagtail-7.0.10"
[ -e "$home/built" ] && exit 0
python3 -m venv "$home"
"$home/bin/pip" install --quiet wagtail==7.0.10 Django==5.2.20 waitress==3.0.2
rm -rf "$home/site"
mkdir -p "$home/site/news_migrations"
touch "$home/site/news_migrations/__init__.py"
export DATA="$home/site" PYTHONPATH="$app:$home/site" DJANGO_SETTINGS_MODULE=settings PYTHONDONTWRITEBYTECODE=1
"$home/bin/django-admin" makemigrations news
"$home/bin/django-admin" migrate
touch "$home/built"

#!/bin/sh
# Prints lists of Python packages from pyproject.toml, as pip's -r reads them. (pip could install
# them by itself only together with the project, which it would compile first.)
#
#   scripts/requirements.sh dependencies|test|lint...
set -eu

for list; do
    sed -n "/^$list = \[/,/^]/s/^ *\"\(.*\)\",\$/\1/p" "$(dirname "$0")/../pyproject.toml"
done

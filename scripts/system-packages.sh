#!/bin/sh
# Install the Debian packages that pedspec needs and this machine lacks, or print the line that does.
# Arguments name more packages.
set -eu
command -v dpkg-query >/dev/null || exit 0

missing=
for package in libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libgomp1 "$@"; do
    # From Debian 13 on, some names end in t64.
    dpkg-query -W -f '${db:Status-Status}\n' "$package" "${package}t64" 2>/dev/null | grep -qx installed ||
        missing="$missing $package"
done
"${PYTHON:-python3}" -c 'import ensurepip' 2>/dev/null || missing="$missing python3 python3-venv"
[ -n "$missing" ] || exit 0

install="apt-get update && apt-get install -y --no-install-recommends$missing"
if [ "$(id -u)" = 0 ]; then
    DEBIAN_FRONTEND=noninteractive sh -c "$install"
elif sudo -n true 2>/dev/null; then
    sudo DEBIAN_FRONTEND=noninteractive sh -c "$install"
else
    printf '%s\n\n    sudo sh -c "%s"\n\n' "pedspec needs some system libraries. Run this, then try again:" "$install" >&2
    exit 1
fi

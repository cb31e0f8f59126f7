#!/bin/sh
# Starts the server in a container, as nobody. In an add-on, each option becomes the variable of its name.
set -eu

options="$(dirname "$ZOOMLOC_SITE")/options.json"
if [ -f "$options" ]; then
    exports=$(jq -r 'to_entries[] | select(.value != "") | "export ZOOMLOC_\(.key | ascii_upcase)=\(.value | @sh)"' "$options")
    eval "$exports"
fi
install -d -m 700 -o nobody "$ZOOMLOC_SITE"
exec setpriv --reuid nobody --regid nogroup --clear-groups zoomloc serve "$@"

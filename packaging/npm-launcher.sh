#!/bin/sh
# Becomes the binary from this platform's package. Node would add its start-up time to a plugin's
# hooks, and stand between `throughline run` and its signals.

case $(uname -s) in
Darwin) os=darwin ;;
*) os=linux ;;
esac
case $(uname -m) in
arm64 | aarch64) cpu=arm64 ;;
*) cpu=x64 ;;
esac

script=$0
while [ -L "$script" ]; do
    link=$(readlink "$script")
    case $link in
    /*) script=$link ;;
    *) script=${script%/*}/$link ;;
    esac
done
package=${script%/*}/..

# Under Rosetta, Node may have chosen the package of the other processor.
for binary in \
    "$package/node_modules/throughline-$os-$cpu/bin/throughline" \
    "$package/../throughline-$os-$cpu/bin/throughline" \
    "$package/node_modules/throughline-$os"-*/bin/throughline \
    "$package/../throughline-$os"-*/bin/throughline; do
    [ -x "$binary" ] && exec "$binary" "$@"
done

echo "error: the package throughline-$os-$cpu is missing" >&2
echo "hint: install throughline again, without --omit=optional" >&2
exit 127

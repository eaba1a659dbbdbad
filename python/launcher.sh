#!/bin/sh
# The `ascsim` command of a Python installation. It finds the package from its own place, so that the environment can
# be moved, and does without the interpreter, which takes longer to start than many runs do.
here=$(dirname "$(readlink -f "$0")")
for packages in "$here"/../lib*/python3*/*-packages "$here/.."; do
  [ -x "$packages/ascsim/bin/ascsim" ] && exec "$packages/ascsim/bin/ascsim" "$@"
done
exec python3 -m ascsim "$@"

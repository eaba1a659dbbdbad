"""`python -m ascsim` is the `ascsim` command, with this interpreter for references."""

import os
import signal
import sys

from ascsim._command import environment, executable

# Python ignores these, and a program would inherit that.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
os.execve(executable(), ["ascsim", *sys.argv[1:]], environment())

"""Start the Chromium named in the arguments, so that it cannot see the machine's networks change.

Whenever an address comes or goes, as when another test starts a container, Chromium fails its
waiting requests with ERR_NETWORK_CHANGED, even those to loopback. It learns of that by netlink.
"""

import os
import platform
import socket
import sys

from atron.runner.sandbox import seccomp
from atron.runner.sandbox.landlock import _NO_NEW_PRIVILEGES, call, libc

if sys.platform == "linux" and platform.machine() in seccomp.MACHINES:
    call(libc.prctl, _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    seccomp._install({"socket": seccomp._refuse_if(0, socket.AF_NETLINK)})
os.execv(sys.argv[1], sys.argv[1:])

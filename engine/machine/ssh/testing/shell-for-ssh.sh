#!/bin/sh
# As CLSCOPE_SSH, it runs ssh's command on this machine, with $FAR_HOME as the home folder.
for command; do :; done
cd "$FAR_HOME" && exec env --default-signal HOME="$FAR_HOME" XDG_CACHE_HOME= setsid -w sh -c "$command"

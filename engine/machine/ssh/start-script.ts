import { quote } from 'shell-quote';
import type { Kit } from './kit.ts';
import { MARK } from './wire.ts';

export const CONNECTION_VARIABLE = 'CLSCOPE_CONNECTION';

/**
 * What the other machine's `sh` is given on its input. It checks the machine and the copy in its
 * cache folder, takes in the files that are missing, and runs the agent. It is one block that ends in
 * `exit`, so the shell has read all of it before any runs, and never takes a file for commands.
 */
export function startScript(kit: Kit, token: string, patienceMs: number): string {
  const checks = kit.files.map(({ name, bytes }, at) => `check ${at} ${bytes} ${quote([name])}`);
  return `{
say() { printf '\\n${MARK}%s\\n' "$*"; }
refuse() { say "$@"; exit 1; }
system=$(uname -sm)
[ "$system" = ${quote([kit.system])} ] || refuse other-system "$system"
libc=$(getconf GNU_LIBC_VERSION 2>/dev/null)
minor=\${libc#glibc 2.}
[ "\${minor%%.*}" -ge ${Math.max(...Object.values(kit.glibcMinor))} ] 2>/dev/null || refuse old-libc "$libc"

cache=\${XDG_CACHE_HOME:-$HOME/.cache}/clscope/remote
part=$cache/incoming-${token}
outputs=\${TMPDIR:-/tmp}/clscope-outputs-${token}
trap 'rm -rf "$part" "$outputs"' EXIT
trap 'exit 1' HUP INT PIPE TERM
say cache "$cache"

bytes=0
check() { [ "$(wc -c 2>/dev/null <"$cache/$3")" = $2 ] || { say lacks $1; bytes=$((bytes + $2)); }; }
${checks.join('\n')}
if [ $bytes -gt 0 ]; then
  (umask 077; mkdir -p "$cache") && touch "$part" && chmod 700 "$part" || refuse unwritable
  [ -x "$part" ] || refuse noexec
  free=$(df -Pk "$cache" | { read -r _; read -r _ _ _ free _; echo "$free"; })
  [ "$free" -lt $((bytes / 1024)) ] 2>/dev/null && refuse no-room $bytes $free
  while say ready; read -r order argument || exit 1; [ "$order" != done ]; do
    case $order in
      piece) say go; head -c "$argument" | gzip -d >>"$part" ;;
      file) mkdir -p "$cache/\${argument%/*}" && chmod 700 "$part" && mv -f "$part" "$cache/$argument" ;;
    esac || refuse unwritable
  done
fi

node=$cache/${quote([kit.node])}
[ -x "$node" ] || refuse noexec
say starting
${CONNECTION_VARIABLE}=${token} "$node" "$cache"/${quote([kit.agent])} "$cache" "$outputs" ${patienceMs} && exit
status=$?
# The agent was killed, and could not end what it had started.
for file in $(grep -ls ${CONNECTION_VARIABLE}=${token} /proc/[0-9]*/environ); do
  file=\${file#/proc/}
  kill -9 "\${file%/*}" 2>/dev/null
done
exit $status
}
`;
}

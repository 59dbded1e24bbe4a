#!/bin/sh
# Claude Code's shell prefix, from dsh-spill-native. It runs the line in $1 untouched. If that was a
# command that failed with a long output, Node then writes the digest over Claude Code's file of it.
# Without Node or the package, it only runs the line.

dsh_node=@NODE@
dsh_entry=@ENTRY@
dsh_notes=@NOTES@/$CLAUDE_CODE_SESSION_ID

# A line does not tell whether it runs in the background, so our hooks leave notes for the prefix.
# A hook that exits with 2 would block the command.
if [ $# = 2 ] && [ "$1" = --note ]; then
  case $2 in
    PreToolUse) { printf '%s\n' "$CLAUDE_PROJECT_DIR" && cat; } >"$dsh_notes.call" ;;
    PostToolUse) sed -n 's/.*"backgroundTaskId":"\([^"]*\)".*/\1\n/p' >>"$dsh_notes.background" ;;
    SessionEnd) rm -f "$dsh_notes.call" "$dsh_notes.background" ;;
  esac
  exit 0
fi

# Hooks and MCP servers come through here too. The line of a command is written for the user's shell.
case $1 in
  *'pwd -P >|'* | *shell-snapshots*) ;;
  *) exec /bin/sh -c "$1" ;;
esac

# A note serves one line, so it is emptied once it is read.
dsh_project= dsh_call=
{ { IFS= read -r dsh_project && IFS= read -r dsh_call; } <"$dsh_notes.call"; true >"$dsh_notes.call"; } 2>/dev/null

"${SHELL:-bash}" -c "$1"
dsh_status=$?

# Claude Code shows a shorter failure whole.
dsh_output=/proc/$$/fd/1
if [ $dsh_status != 0 ] && [ -n "$dsh_call" ] && [ -f $dsh_output ] && [ "$(wc -c <$dsh_output)" -gt 11000 ]; then
  printf %s "$dsh_call" |
    "$dsh_node" "$dsh_entry" $$ $dsh_status "$1" "$dsh_project" "$dsh_notes.background" >/dev/null 2>&1
fi
exit $dsh_status

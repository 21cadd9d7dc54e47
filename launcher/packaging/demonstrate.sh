#!/bin/sh
# Gets the models, answers one spoken request, and opens the chat if there is a terminal.
set -eu
. "$(dirname "$0")/common.sh"

bin/pipit models pull
say "a recording asks for the time: Vosk hears it, the clock plugin answers, and the reply is spoken into bin/reply.wav"
bin/pipit ask --audio clients/cli/testdata/what-time-is-it.wav --speak-to bin/reply.wav
pacat --playback --file-format=wav bin/reply.wav 2>/dev/null || aplay -q bin/reply.wav 2>/dev/null ||
	say "no speaker answered, so the reply is only in that file"

say "learning the tools' example sentences (once)"
echo "could you give me a shout in a bit" | bin/pipit route --no-llm >/dev/null

if [ -t 0 ] && [ -t 1 ]; then
	exec bin/pipit chat
fi
say "ready: try bin/pipit chat"

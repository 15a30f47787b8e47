#!/usr/bin/env bash
# The host's compiler for the tests: c++, with each module that it builds kept in $CUPOLA_TEST_MODULES.
#
# The builds that are tested ask for the same kernels, as do later runs. A shared kernel cache would spare them
# too, but then only the first to ask would run the library's own code for compiling, and a sanitizer would
# miss it. Here only the compiler is skipped, and only when its flags and its whole input are the same.
set -euo pipefail

output=${!#}
[[ $output == */module.s && -d ${CUPOLA_TEST_MODULES:-} ]] || exec c++ "$@"

# Each compile has a scratch folder of its own, whose name is in the flags and in the line markers. It is in
# the line tables of the output too.
scratch=${output%/*}
key=$({ echo "$*" && cat "$scratch/module.ii"; } | sed "s/${scratch##*/}//g" | sha256sum)
kept=$CUPOLA_TEST_MODULES/${key%% *}
[[ ! -f $kept ]] || exec sed "s/@scratch@/${scratch##*/}/g" "$kept" >"$output"

# A module that warns is not kept, so that its warnings come each time.
messages=$(c++ "$@" 2>&1) && status=0 || status=$?
if [[ -n $messages ]]; then
  echo "$messages"
elif ((status == 0)); then
  sed "s/${scratch##*/}/@scratch@/g" "$output" >"$kept.$$" && mv "$kept.$$" "$kept"
fi
exit "$status"

#!/bin/sh
# Runs each story program on NVIDIA's cuFFT and then on defft. $1 is the build folder.
build=${1:-build}
results=$(mktemp)
trap 'rm -f "$results"' EXIT
status=0
printf '%-28s %21s %21s\n' '' 'first call, ms' 'later calls, us'
printf '%-28s %10s %10s %10s %10s %8s\n' story cuFFT defft cuFFT defft speed-up
for story in int16 columns upsample chips planning; do
    "$build/story-$story" >"$results" || status=1
    "$build/defft" run -- "$build/story-$story" | paste "$results" - | awk -F '\t' '{
        differs = !($10 > 0 && ($3 - $8) ^ 2 + ($4 - $9) ^ 2 < (0.01 * $3) ^ 2)
        failed += differs
        printf "%-28s %10s %10s %10s %10s %7.2fx%s\n", $1, $2, $7, $5, $10,
            ($10 > 0 ? $5 / $10 : 0), differs ? "  RESULTS DIFFER" : ""
    } END { exit failed }' || status=1
done
exit $status

load helpers
load traces

# OTF2 leaks when it gives up on a file, and asks for as much memory as a damaged count says.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0:allocator_may_return_null=1:max_allocation_size_mb=256

# refused PART: every command says so in one line, and exits 1.
refused() {
    local command
    for command in check report 'view -o page.html' 'export -o out.csv'; do
        # shellcheck disable=SC2086
        run -1 timeout 20 ranktrace $command "$TRACE"
        equal "${#lines[@]}" 1
        contains "$output" "$1"
    done
}

@test "missing and truncated files are named" {
    halo 2 200000
    cp -r made whole
    local size
    for size in 262144 300000 100 0; do
        truncate -s "$size" made/traces/1.evt
        refused 'the events of rank 1 (location 1) are cut short'
    done
    rm made/traces/1.evt
    refused 'the events of rank 1 (location 1) are missing'
    cp whole/traces/1.evt made/traces
    truncate -s 5 made/traces/0.def
    refused 'the definitions of rank 0 (location 0) are cut short'
    truncate -s 100 made/traces.def
    refused 'its definitions are cut short'
    rm made/traces.def
    refused 'its definitions are missing'
    echo text >"$TRACE"
    refused 'anchor file'
}

@test "a truncated file that ends like a whole one does not loop for ever" {
    halo 2 200000
    truncate -s 524286 made/traces/1.evt
    printf '\2\1' >>made/traces/1.evt
    refused 'cannot read'
}

@test "an archive with nothing in it is no failure" {
    trace 'ranks 1'
    ranktrace check "$TRACE"
    ranktrace report --all "$TRACE"
    ranktrace view "$TRACE"
    ranktrace export -f chrome "$TRACE" | jq -e '.traceEvents | length == 2'
}

@test "randomly damaged archives never crash or hang a command" {
    small_job
    cp -r made whole
    local round file files=(traces.def traces.def traces/0.evt traces/1.evt traces.otf2)
    local commands=(check 'report --all' 'view -o page.html' 'export -o out.json')
    RANDOM=${SEED:-1}
    for ((round = 0; round < ${ROUNDS:-100}; round++)); do
        file=${files[RANDOM % ${#files[@]}]}
        printf -v byte '\\x%02x' $((RANDOM % 2 ? RANDOM % 256 : RANDOM % 12))
        local place=$((RANDOM % $(stat -c %s "whole/$file")))
        printf %b "$byte" | dd of="made/$file" bs=1 seek="$place" conv=notrunc status=none
        # shellcheck disable=SC2086
        run timeout 20 ranktrace ${commands[round % 4]} "$TRACE"
        if ((status > 1)) || [[ $output == *'runtime error'* || $output == *'ERROR: Address'* ]]; then
            equal "round $round, $byte at $place of $file: status $status: $output" 'an answer'
        fi
        cp "whole/$file" "made/$file"
    done
}

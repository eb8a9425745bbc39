load helpers
load traces

@test "chrome has calls, flows, counters, samples and names" {
    small_job
    ranktrace export --format chrome "$TRACE" -o out.json
    holds '[.traceEvents[] | select(.ph == "X")] | length == 6 and
        any(.name == "MPI_Recv" and .pid == 0 and .ts == 100 and .dur == 500 and
            .args == {caller: "solve", file: "src/solver.c", line: 12}) and
        any(.name == "MPI_Test" and .args.calls == 7) and
        any(.name == "</script><b>\"=1+1") and any(.name == "=café\u001b[31m\n<!--")' out.json
    holds '[.traceEvents[] | select(.name == "message")] | .[0].id == .[1].id and
        map([.ph, .pid, .ts, .args.bytes]) == [["s", 1, 500, 64], ["f", 0, 599.999, 64]]' out.json
    holds '[.traceEvents[] | select(.ph == "C") | [.name, .ts, .args[]]] | sort ==
        [["cycles per second", 0, 2e6], ["cycles per second", 100, 2e5],
         ["power in J per second on node1", 0, 50]]' out.json
    holds 'any(.traceEvents[]; .cat == "sample" and .name == "relax" and .args.line == 8) and
        any(.traceEvents[]; .name == "process_name" and .pid == 1 and .args.name == "rank 1")' out.json
}

@test "csv has every kind of record, and no cell that a spreadsheet would run" {
    small_job
    ranktrace export "$TRACE" -o out.csv
    equal "$(head -n 1 out.csv)" 'kind,rank,thread,start,end,name,caller,file,line,depth,peer,tag,value'
    equal "$(tail -n +2 out.csv | LC_ALL=C sort)" "$(
        cat <<'END'
call,0,0,0.000000000,0.001000000,"</script><b>""=1+1","main","</script><b>""=1+1",3,0,,,1
call,0,0,0.000100000,0.000600000,"MPI_Recv","solve","src/solver.c",12,1,,,1
call,1,0,0.000000000,0.000200000,"'=café?[31m?<!--",,,,0,,,1
call,1,0,0.000200000,0.000300000,"été??",,,,0,,,1
call,1,0,0.000500000,0.000550000,"MPI_Send","solve","src/solver.c",20,0,,,1
call,1,0,0.000900000,0.001000000,"MPI_Test",,,,0,,,7
count,,,0.000000000,0.000000000,"power","node1",,,,,,0
count,,,0.000000000,0.001000000,"power","node1",,,,,,0.05
count,0,0,0.000000000,0.000000000,"cycles",,,,,,,0
count,0,0,0.000000000,0.000100000,"cycles",,,,,,,200
count,0,0,0.000100000,0.000600000,"cycles",,,,,,,100
late_sender,0,0,0.000100000,0.000500000,"MPI_Recv","solve","src/solver.c",12,,1,,
message,1,0,0.000500000,0.000600000,"world",,,,,0,5,64
sample,0,0,0.000700000,0.000700000,"relax","main","src/relax.c",8,,,,
END
    )"
}

@test "a part is chosen by time and ranks, as people type them" {
    small_job
    run -0 ranktrace export -f csv "$TRACE" --ranks 1 --from 400us --to 0.0008
    equal "$(cut -d, -f1,6 <<<"$output" | LC_ALL=C sort | xargs)" 'call,MPI_Send kind,name message,world'
    equal "$(ranktrace export --format ' CSV' "$TRACE" --ranks ' 1, ,7-9' --from '0.4 MS' --to ' 0.0008 ')" "$output"
}

@test "bad options are named" {
    small_job
    run -2 ranktrace export "$TRACE"
    contains "$output" 'needs --format chrome or --format csv'
    run -2 ranktrace export -f xml "$TRACE"
    contains "$output" "not 'xml'"
    run -2 ranktrace view "$TRACE" --from soon
    contains "$output" "--from needs a time such as 1.5s or 200ms, not 'soon'"
    run -2 ranktrace view "$TRACE" --from 2 --to 1
    contains "$output" '--to must be later than --from'
    run -2 ranktrace view "$TRACE" --ranks 3-1
    contains "$output" '--ranks needs a list'
    run -2 ranktrace view "$TRACE" -o "$TRACE"
    contains "$output" 'is the name of a trace'
    run -1 ranktrace view "$TRACE" --ranks 5
    contains "$output" 'has none of the ranks 5'
    run -1 ranktrace view "$TRACE" --from 2s
    contains "$output" "after the trace's end, at 1.00 ms"
    equal "$(ls)" made
}

@test "a failure leaves the earlier file as it was" {
    small_job
    run -1 ranktrace export -f csv "$TRACE" -o /dev/full
    equal "$output" 'ranktrace: cannot write /dev/full: No space left on device'
    run -1 ranktrace view "$TRACE" -o absent/page.html
    equal "$output" 'ranktrace: cannot write absent/page.html: No such file or directory'
    echo earlier >out.csv
    truncate -s 30 made/traces/1.evt
    run -1 ranktrace export "$TRACE" -o out.csv
    equal "$(cat out.csv*)" earlier
}

@test "a file is replaced in a folder whose full path is too long to name" {
    small_job
    local anchor whole long_name
    anchor=$(realpath "$TRACE") whole=$(ranktrace export -f csv "$TRACE")
    long_name=$(printf %0200d 0)
    for _ in {1..21}; do
        mkdir "$long_name"
        cd "$long_name"
    done
    echo earlier >out.csv
    ranktrace export "$anchor" -o out.csv
    equal "$(cat out.csv*)" "$whole"
}

@test "an interruption leaves the earlier file, and no other" {
    needs strace
    small_job
    echo earlier >out.csv
    for signal in TERM HUP; do
        run strace -o /dev/null -e inject=fchmod:signal="$signal" ranktrace export "$TRACE" -o out.csv
        equal "$(kill -l "$status")" "$signal"
        equal "$(echo out.csv*) $(<out.csv)" "out.csv earlier"
    done
}

@test "the commands in the docs run" {
    small_job
    local command count=0
    while read -r command; do
        command=${command//ranktrace-out/$TRACE}
        bash -o pipefail -c "${command//baseline-out/$TRACE}" >/dev/null
        count=$((count + 1))
    done < <(grep '^ranktrace ' "$SOURCE/docs/analysis.md")
    ((count >= 8))
}

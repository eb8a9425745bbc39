# shellcheck disable=SC2016,SC2154
load helpers
load merging

# damage HOW FILE
damage() {
    local size
    size=$(stat -c %s "$2")
    case $1 in
    removed) rm "$2" ;;
    emptied) truncate -s 0 "$2" ;;
    truncated) truncate -s $((size / 2)) "$2" ;;
    corrupted) printf 'nonsense' | dd of="$2" bs=1 seek=$((size / 2)) conv=notrunc status=none ;;
    esac
}

@test "any damage to any file of a rank leaves a trace of the rest, and names the rank" {
    synthesise sound/run-a 4 2 300
    local rank=0
    for file in identity process.otf2 process.def process/0.evt; do
        for how in removed emptied truncated corrupted; do
            rm -rf out
            cp -a sound out
            damage "$how" "$(folder_of "$rank" out/run-a)/$file"
            run -0 ranktrace merge out
            contains "$output" "rank $rank: missing"
            contains "$output" because
            equal "$(present out)" 3
            checks_clean out
            rank=$(((rank + 1) % 3))
        done
    done
}

@test "the events of a sound rank are not read" {
    needs strace
    synthesise out/run-a 2 1 20000
    ASAN_OPTIONS=detect_leaks=0 strace -ff -y -o calls -e trace=read,pread64,mmap,sendfile \
        ranktrace merge out
    equal "$(cat calls.* | awk '/\.evt>/ { bytes += $NF } END { print bytes }')" 16384
}

@test "an empty, foreign or newer journal is named, kept and left out" {
    synthesise out/run-a 5 1 10 killed
    damage emptied "$(folder_of 0 out/run-a)"
    printf 'nonsense' | dd of="$(folder_of 1 out/run-a)" conv=notrunc status=none
    printf '\143' | dd of="$(folder_of 2 out/run-a)" bs=1 seek=8 conv=notrunc status=none
    run -0 ranktrace merge out
    contains "$output" 'ranks 0-2: missing'
    contains "$output" 'because its journal is empty'
    contains "$output" 'because it is not a journal'
    contains "$output" 'because its journal has format version 99'
    equal "$(present out) $(find out -name '*.journal' | wc -l)" '2 3'
    checks_clean out
}

@test "a run with no sound process is refused, and an older run does not pass for it" {
    synthesise out/run-old 2
    ranktrace merge out
    synthesise out/run-new 1
    damage truncated "$(folder_of 0 out/run-new)/process.def"
    run -1 ranktrace merge out
    equal "${#lines[@]}" 1
    contains "$output" 'because its definitions are damaged'
    run ! ranktrace check out
}

@test "a trace outlives the processes that it was made from" {
    synthesise out/run-a 3
    ranktrace merge out
    local whole
    whole=$(fingerprint out)
    cp -a out tidied
    rm -r tidied/run-a/node*
    ranktrace merge tidied
    equal "$(fingerprint tidied)" "$whole"
    rm -r "$(folder_of 1 out/run-a)"
    run -0 ranktrace merge out
    contains "$output" 'its trace is kept in'
    equal "$(present out) $(fingerprint out/run-a/earlier-3)" "2 $whole"
}

@test "a folder that cannot be written is served by its last merge" {
    synthesise out/run-a 3 1 1 killed
    damage emptied "$(folder_of 0 out/run-a)"
    ranktrace merge out
    in_private_mounts 'mount --bind -o ro out out; ranktrace check out 2>said'
    contains "$(<said)" 'Read-only file system; using its last trace'
}

@test "nothing that ranktrace did not write is removed or overwritten" {
    synthesise out/run-a 2
    ranktrace merge out
    mkdir out/run-mine
    local files=(out/notes out/run-mine/traces.otf2 out/run-a/{notes,my.journal,traces/notes})
    for file in "${files[@]}"; do echo mine >"$file"; done
    ranktrace merge out
    equal "$(cat "${files[@]}" | xargs)" 'mine mine mine mine mine'

    synthesise taken/run-a 2
    echo mine >taken/traces.otf2
    run -0 ranktrace merge taken
    contains "$output" 'the trace is taken/run-a/traces.otf2'
    ranktrace check taken
    synthesise inside/run-a 2
    echo mine >inside/run-a/traces.def
    run -1 ranktrace merge inside
    contains "$output" 'traces.def is in the way'
    equal "$(cat taken/traces.otf2 inside/run-a/traces.def | xargs)" 'mine mine'
}

@test "links that lie in the output folder are not written through" {
    mkdir -p elsewhere/traces
    echo mine | tee elsewhere/{file,traces/0.evt}
    local before name
    before=$(find elsewhere -printf '%p %s\n')
    for name in traces traces.def traces.otf2 merged .lock .merge-abcdef ../newest ../traces.otf2; do
        for target in elsewhere elsewhere/file elsewhere/new; do
            rm -rf out
            synthesise out/run-a 1 1 1
            ln -s "$PWD/$target" "out/run-a/$name"
            run ranktrace merge out
            ((status <= 1))
            equal "$(readlink "out/run-a/$name")" "$PWD/$target"
        done
    done
    ln -s "$PWD/elsewhere" out/run-linked
    run -2 ranktrace run -o out --run linked -- true
    equal "$(find elsewhere -printf '%p %s\n')" "$before"
}

# strace kills it as it enters the nth call that changes a file. MERGE_KILLS=200 tries more.
@test "a merge that is killed at any step loses nothing, and leaves no half trace" {
    needs strace
    synthesise start/run-a 4 2 30 killed
    cp -a start whole
    ranktrace merge whole
    local expected trial killed=0 calls=(write rename link unlink mkdir symlink unlinkat rmdir)
    expected=$(fingerprint whole)
    RANDOM=1
    for ((trial = 0; killed < ${MERGE_KILLS:-16} && trial < 5000; trial++)); do
        rm -rf out
        if ((RANDOM % 2)); then cp -a start out; else cp -a whole out; fi
        local call=${calls[RANDOM % ${#calls[@]}]}
        run env ASAN_OPTIONS=detect_leaks=0 strace -f -o /dev/null \
            -e "inject=/^$call(at)?\$:signal=KILL:when=$((RANDOM % (1 + RANDOM % 24) + 1))" \
            ranktrace merge out
        ((status == 137)) || continue
        killed=$((killed + 1))
        [[ ! -e out/traces.otf2 ]] || equal "$(fingerprint out)" "$expected"
        checks_clean out
        equal "$(fingerprint out)" "$expected"
    done
    equal "$killed" "${MERGE_KILLS:-16}"
}

@test "a disk that fills at any point of the merge loses nothing" {
    synthesise start/run-a 4 2 300 killed
    cp -a start whole
    ranktrace merge whole
    mkdir disk
    in_private_mounts '
        expected=$(fingerprint whole) failures=0
        RANDOM=1
        for ((trial = 0; trial < ${MERGE_KILLS:-16}; trial++)); do
            mount -t tmpfs tmpfs disk
            if ((trial % 2)); then cp -a start disk/out; else cp -a whole disk/out; fi
            used=$(df -k --output=used disk | tail -1)
            mount -o "remount,size=$((used + RANDOM % 400))k" disk
            status=0
            ranktrace merge disk/out 2>said || status=$?
            ((status <= 1))
            if ((status)) || grep -q missing said; then
                contains "$(<said)" "No space left on device"
                failures=$((failures + 1))
            fi
            ((status && trial % 2)) || ranktrace check disk/out/traces.otf2
            mount -o remount,size=100m disk
            checks_clean disk/out
            equal "$(fingerprint disk/out)" "$expected"
            umount disk
        done
        ((failures > 3))'
}

# For the tests of run and merge.

# synthesise FOLDER RANKS [HOSTS [ROUNDS [finished|killed]]]: a job with five communicators.
synthesise() {
    "$BUILD/bench/synthesise_ranks" "$1" "$2" "${3:-1}" 5 "${4:-10}" "${5:-finished}"
}

# folder_of RANK RUN_FOLDER: a synthetic rank's process id is its rank plus one.
folder_of() {
    echo "$2"/node*."$(($1 + 1))".*
}

# definitions PATTERN [FOLDER]
definitions() {
    otf2-print -G "${2:-ranktrace-out}/traces.otf2" | grep -E -- "$1"
}

# present [FOLDER]: how many processes are in the trace.
present() {
    definitions '"ranktrace::end".*"(finished|cut short|running)"' "$@" | wc -l
}

# fingerprint FOLDER: equal for traces with the same definitions and events.
fingerprint() {
    otf2-print -G "$1/traces.otf2" | cksum
    otf2-print "$1/traces.otf2" | cksum
}

# wait_for FILE
wait_for() {
    local tries
    for ((tries = 0; tries < 1500; tries++)); do
        [[ ! -e $1 ]] || return 0
        sleep 0.02
    done
    return 1
}

# in_private_mounts SCRIPT: runs it where it may mount, or skips the test.
in_private_mounts() {
    unshare --map-root-user --mount true || skip "user namespaces are not allowed here"
    export -f checks_clean equal contains fingerprint present definitions
    unshare --map-root-user --mount bash -e -c "$1"
}

# example PAGE LANGUAGE N: the nth block of that language in a page of the manual.
example() {
    awk -v start="\`\`\`$2" -v wanted="$3" '
        /^```/ { inside = $0 == start && ++seen == wanted; next }
        inside' "$SOURCE/docs/$1"
}

# The manual's commands say ./app and mpirun.
prepare_for_examples() {
    cp "$(program mixed_job.c)" app
    mkdir bin
    printf '#!/bin/sh\nPATH="%s" exec %s "$@"\n' "$PATH" "$MPIRUN" >bin/mpirun
    chmod +x bin/mpirun
    PATH=$PWD/bin:$PATH
}

# ranktrace as an administrator installs it.
load mpi

setup_file() {
    # Other users must be able to reach it.
    PREFIX=$(mktemp -d)
    export PREFIX
    chmod 755 "$PREFIX"
    make --silent -C "$BUILD" install prefix=/ DESTDIR="$PREFIX" >/dev/null
}

teardown_file() {
    rm -rf "$PREFIX"
}

@test "an installation that was moved traces a job, for a user who is not root" {
    as_user=()
    ((EUID != 0)) || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    mkdir -m 777 "$PREFIX/work"
    cd "$PREFIX/work"
    cp "$(program mpi/p2p.c)" .
    # shellcheck disable=SC2016
    HOME=$PWD TMPDIR=$PWD "${as_user[@]}" "$PREFIX/bin/ranktrace" run -e os::cpu_time -- \
        "$MPIRUN" -n 2 sh -c 'echo $LD_PRELOAD >preload; exec ./p2p modes'
    equal "$(<preload)" "$PREFIX/lib/libranktrace.so"
    checks_clean
    equal "$(matched)" "8 144"
    (($(count '^METRIC .*os::cpu_time') > 0))
}

@test "a program builds against it with pkg-config" {
    needs pkg-config
    export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig
    flags=$(pkg-config --define-variable=prefix="$PREFIX" --cflags --libs ranktrace)
    # shellcheck disable=SC2086
    $CC -x c - -o app $flags <<<'#include <ranktrace.h>
        int main(void) { ranktrace_region_begin("work"); ranktrace_region_end("work"); }'
    ./app
    "$PREFIX/bin/ranktrace" run -- ./app
    equal "$(records ENTER)" '0 ENTER "work"'
}

@test "every command has a manual page with all its options" {
    needs man
    for command in $(ranktrace --help | awk '/^  [a-z]/ { print $1 }'); do
        LC_ALL=C MANWIDTH=200 run -0 --separate-stderr \
            man --warnings -M "$PREFIX/share/man" "ranktrace-$command"
        # shellcheck disable=SC2154
        equal "$stderr" ""
        for option in $(ranktrace "$command" --help | grep -oE -- '--[a-z-]+|RANKTRACE_[A-Z_]+'); do
            contains "$output" "$option"
        done
    done
    contains "$(LC_ALL=C man -M "$PREFIX/share/man" ranktrace)" "ranktrace-report(1)"
}

completions() {
    # shellcheck disable=SC2016
    bash -c 'source /usr/share/bash-completion/bash_completion; source "$0"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*" COMP_POINT=${#COMP_LINE}
        _ranktrace ranktrace; echo "${COMPREPLY[*]}"' \
        "$PREFIX/share/bash-completion/completions/ranktrace" ranktrace "$@"
}

@test "bash completes commands, options and choices" {
    [[ -f /usr/share/bash-completion/bash_completion ]] || skip "bash-completion is not installed"
    equal "$(completions r)" "run report"
    equal "$(completions run --counter-e)" --counter-errors
    equal "$(completions export --format c)" "chrome csv"
}

@test "--version names what it was built for" {
    run -0 ranktrace --version
    equal "${lines[1]}" "MPI: $MPI_NAME"
    [[ ${lines[0]} == "ranktrace "[0-9]* && ${lines[2]} == "PAPI: "?* && ${lines[3]} == "OTF2: 3."* ]]
}

@test "configure names the package that is missing" {
    [[ ! -e $SOURCE/config.status ]] || skip "the source folder is configured"
    run ! "$SOURCE/configure" MPICC=no-such-mpicc
    contains "$output" "apt install libopenmpi-dev"
    run ! "$SOURCE/configure" --with-otf2=/nowhere MPICC="$MPICC"
    contains "$output" "apt install libotf2-trace-dev"
    run ! "$SOURCE/configure" --with-papi=/nowhere MPICC="$MPICC"
    contains "$output" "apt install libpapi-dev"
}

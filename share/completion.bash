# Bash completion for ranktrace. The words come from its --help, so they are never out of date.

_ranktrace() {
    # shellcheck disable=SC2034
    local cur prev words cword split place choices
    _init_completion -s || return
    for ((place = 2; place < cword; place++)); do
        if [[ ${words[place]} == -- && ${words[1]} == run ]]; then
            _command_offset $((place + 1))
            return
        fi
    done
    if ((cword == 1)); then
        choices="$("$1" --help | awk '/^  [a-z]/ { print $1 }') --help --version"
    elif [[ $cur == -* ]]; then
        choices=$("$1" "${words[1]}" --help 2>/dev/null | grep '^  -' | grep -oE -- '--[a-z-]+')
    elif [[ $prev == --* ]]; then
        choices=$("$1" "${words[1]}" --help 2>/dev/null | grep -F -- " $prev=" | grep -oE '[a-z|]+\|[a-z]+$')
    fi
    if [[ ${choices:-} ]]; then
        mapfile -t COMPREPLY < <(compgen -W "${choices//|/ }" -- "$cur")
    else
        _filedir
    fi
}

complete -F _ranktrace ranktrace

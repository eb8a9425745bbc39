# Turns the output of --help into a manual page, so that each option is described once.
#
#     ranktrace COMMAND --help | awk -v name=ranktrace-COMMAND -v summary=... -v version=... -f manual.awk

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

BEGIN {
    in_list = 0
    print ".TH " toupper(name) " 1 \"\" \"ranktrace " version "\"\n.ad l\n.nh"
    print ".SH NAME\n" name " \\- " summary
}

/^Usage: / {
    print ".SH SYNOPSIS\n" escaped(substr($0, 8)) "\n.SH DESCRIPTION"
    next
}

/^[A-Z][a-z]+:$/ {
    in_list = 1
    print ".SH " toupper(substr($0, 1, length($0) - 1))
    next
}

/^$/ {
    if (!in_list && NR > 2)
        print ".PP"
    next
}

in_list && /^  -/ {
    print ".TP\n.B " escaped(substr($0, 3))
    next
}

in_list && /^  [a-z]/ {
    print ".TP\n.BR ranktrace\\-" $1 " (1)"
    sub(/^ +[a-z]+/, "")
}

!in_list && /^ / {
    print ".nf\n" escaped($0) "\n.fi"
    next
}

{
    sub(/^ +/, "")
    print escaped($0)
}

END {
    if (name != "ranktrace")
        print ".SH SEE ALSO\n.BR ranktrace (1)"
}

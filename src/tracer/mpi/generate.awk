# Writes one part of the MPI wrappers, from calls.tab and the preprocessed mpi.h with its macros.
#
#     awk -v part=PART -f generate.awk calls.tab mpi.i
#
# PART is a family, "plain", "fortran" or "types". A wrapper only ever calls hooks.

function trim(text) {
    gsub(/^[ \t]+|[ \t]+$/, "", text)
    return text
}

function add_row(text,    field, word, words, i) {
    sub(/$/, " | | ", text)
    split(text, field, / \|/)
    rows++
    row_names[rows] = trim(field[1])
    gsub(/ +/, "|", row_names[rows])
    words = split(trim(field[2]), word, / +/)
    row_family[rows] = word[1]
    row_role[rows] = word[2]
    for (i = 3; i <= words; i++)
        row_flag[rows, word[i]] = 1
    row_before[rows] = trim(field[3])
    row_after[rows] = trim(field[4])
}

function parameter_type(text,    is_array) {
    is_array = sub(/ *\[.*/, "", text)
    sub(/[A-Za-z_0-9]+$/, "", text)
    return trim(text) (is_array ? " *" : "")
}

function add_function(text,    name, list, parameter, count, i, key) {
    gsub(/__attribute__ *\(\(([^()]|\([^()]*\))*\)\)/, "", text)
    if (text ~ /typedef/ || !match(text, /(^|[ *])MPIX?_[A-Z][A-Za-z_0-9]* *\(/))
        return
    name = substr(text, RSTART, RLENGTH)
    gsub(/[ *(]/, "", name)
    if (name in number_of)
        return
    number_of[name] = functions
    name_of[functions] = name
    returns[name] = trim(substr(text, 1, RSTART))
    list = substr(text, RSTART + RLENGTH)
    sub(/\) *$/, "", list)
    sub(/, *\.\.\.$/, "", list)
    count = trim(list) == "void" ? 0 : split(list, parameter, ",")
    parameters[name] = count
    for (i = 1; i <= count; i++)
        type_of[name, i] = parameter_type(trim(parameter[i]))
    key = tolower(name)
    sub(/^mpi_/, "", key)
    sub(/_c$/, "", key)
    for (i = 1; key !~ ("^(" row_names[i] ")$"); i++)
        continue
    row_of[name] = i
    functions++
}

function has_flag(name, flag) {
    return (row_of[name], flag) in row_flag
}

function is_hooked(name) {
    return row_before[row_of[name]] row_after[row_of[name]] != ""
}

function form_of(name) {
    if (has_flag(name, "inward") || type_of[name, parameters[name]] !~ /^MPIO?_Request \*$/)
        return "FORM_BLOCKING"
    return name ~ /_init(_c)?$/ ? "FORM_PERSISTENT" : "FORM_IMMEDIATE"
}

function numbered(prefix, count,    text, i) {
    text = ""
    for (i = 1; i <= count; i++)
        text = text (i > 1 ? ", " : "") prefix i
    return text
}

function signature(count) {
    return "(" (count ? numbered("word a", count) : "void") ")"
}

function result_type(name) {
    return returns[name] == "double" ? "double" : "word"
}

function invocation(name, real, count) {
    return "((" result_type(name) " (*)" signature(count) ")" real ")(" numbered("a", count) ")"
}

function error_of(name) {
    return returns[name] == "int" && !has_flag(name, "converts") ? "(int)result" : "MPI_SUCCESS"
}

function hooks(name, text, fallback,    done, mark, place) {
    if (text == "")
        text = fallback
    gsub(/(^|; +)[a-z_]+\(/, "&\\&call, ", text)
    gsub(/, \)/, ")", text)
    done = ""
    while (match(text, /[$@]([0-9]+|\$)/)) {
        mark = substr(text, RSTART, 1)
        place = substr(text, RSTART + 1, RLENGTH - 1)
        place = place == "$" ? parameters[name] : place + 0
        done = done substr(text, 1, RSTART - 1)
        done = done (mark == "@" ? "&a" place : "((" type_of[name, place] ")a" place ")")
        text = substr(text, RSTART + RLENGTH)
    }
    return done text ";"
}

function print_head(name, symbol, count,    head) {
    head = result_type(name) " wrap_" symbol signature(count)
    print "EXPORTED " head " __asm__(\"" symbol "\");\n" head "\n{"
}

function print_wrapper(name, symbol, entry,    row, real, form) {
    row = row_of[name]
    real = invocation(name, "function->real[" entry "]", parameters[name])
    form = form_of(name)
    print_head(name, symbol, parameters[name])
    print "    struct mpi_function *function = &mpi_functions[" number_of[name] "];"
    print "    struct call call;"
    print "    if (!" (is_hooked(name) ? "call" : "plain") "_begin(&call, function, ORIGIN))"
    print "        return " real ";"
    if (is_hooked(name)) {
        print "    call_set_form(&call, " form ", " \
            (form == "FORM_BLOCKING" ? "NULL" : "(MPI_Request *)a" parameters[name]) ");"
        print "    " hooks(name, row_before[row], "before_call()")
        print "    call_proceed(&call);"
    }
    print "    " result_type(name) " result = " real ";"
    if (is_hooked(name)) {
        print "    call_returned(&call, " error_of(name) ");"
        if (row_after[row] != "" && !has_flag(name, "always"))
            print "    if (call.error)\n        after_call(&call);\n    else"
        print "    " hooks(name, row_after[row], "after_call()")
        print "    call_end(&call);"
    } else {
        print "    plain_end(&call, " error_of(name) ");"
    }
    print "    return result;\n}\n"
}

function print_table(    i, name, base, row, is_essential) {
    print "struct mpi_function mpi_functions[] = {"
    for (i = 0; i < functions; i++) {
        base = name = name_of[i]
        sub(/_c$/, "", base)
        row = row_of[name]
        is_essential = has_flag(name, "essential") || (is_hooked(name) && form_of(name) == "FORM_PERSISTENT")
        print "    {.region = {.name = \"" name "\", .family = \"" row_family[row] "\"," \
            " .paradigm = PARADIGM_MPI, .role = ROLE_" row_role[row] "},\n" \
            "     .flags = " (is_hooked(name) ? "FUNCTION_HOOKED" : "0") \
            (is_essential ? " | FUNCTION_ESSENTIAL" : "") \
            ", .base = " (base in number_of ? number_of[base] : i) "},"
    }
    print "};\nconst size_t mpi_function_count = " functions ";\n"
}

# Fortran adds ierror, and then the length of each string.
function print_fortran_wrapper(name, symbol,    count, i) {
    count = parameters[name] + 1
    for (i = 1; i <= parameters[name]; i++)
        count += type_of[name, i] ~ /char/
    print_head(name, symbol, count)
    print "    static struct fortran_entry entry = {\"" symbol "\", &mpi_functions[" \
        number_of[name] "], NULL};"
    print "    struct fortran_call call;"
    print "    " result_type(name) " result = " \
        invocation(name, "fortran_begin(&call, &entry, ORIGIN)", count) ";"
    print "    fortran_end(&call, &entry);\n    return result;\n}\n"
}

function print_fortran_wrappers(name,    stem, endings, ending, count, i) {
    stem = tolower(name)
    endings = sub(/_c$/, "", stem) ? "_f08_large_ _c_f08_" : "_ _f08_"
    # MPICH passes buffers by descriptor, under other names.
    for (i = 1; i <= parameters[name] && !is_open_mpi && endings !~ /f08ts/; i++)
        if (type_of[name, i] ~ /void/)
            endings = endings (name ~ /_c$/ ? " _f08ts_large_ _c_f08ts_" : " _f08ts_")
    if (stem ~ /^mpi_(alloc_mem|win_allocate(_shared)?|win_shared_query)$/ && name !~ /_c$/)
        endings = endings " _cptr_"
    count = split(endings, ending, " ")
    for (i = 1; i <= count; i++)
        print_fortran_wrapper(name, stem ending[i])
}

function print_part(    i, name) {
    if (part == "plain")
        print_table()
    for (i = 0; i < functions; i++) {
        name = name_of[i]
        if (part == "fortran" && name !~ /^MPI_T_/ && !has_flag(name, "converts"))
            print_fortran_wrappers(name)
        if (part != (is_hooked(name) ? row_family[row_of[name]] : "plain"))
            continue
        print_wrapper(name, name, "NAME_MPI")
        if (!has_flag(name, "converts"))
            print_wrapper(name, "P" name, "NAME_PMPI")
    }
}

BEGIN {
    rows = functions = is_open_mpi = 0
    pending = source = ""
    print "// Written by generate.awk."
}

NR == FNR {
    if (/^[^ #]/ && pending != "") {
        add_row(pending)
        pending = ""
    }
    if (!/^#/)
        pending = pending " " $0
    next
}

/^#define OPEN_MPI / { is_open_mpi = 1 }

part == "types" && /^#define MPIX?_[A-Z_0-9]+ .*(\(MPI_Datatype\) *0x|GLOBAL\( *MPI_Datatype)/ {
    if ($2 !~ /^MPI_(LB|UB|DATATYPE_NULL)$/)
        print $2 ","
}

!/^#/ { source = source " " $0 }

END {
    add_row(pending)
    gsub(/"[^"]*"/, "", source)
    statements = split(source, statement, ";")
    for (place_in_source = 1; place_in_source <= statements; place_in_source++)
        add_function(statement[place_in_source])
    print_part()
}

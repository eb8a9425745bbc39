load mpi

# One line a collective: its operation, then "ROOT SENT RECEIVED" for each of three ranks.
table() {
    records '(MPI_COLLECTIVE_END|NON_BLOCKING_COLLECTIVE_COMPLETE)' | grep -v _HANDLE |
        awk '{ n = ++seen[$1]; row[n] = ($1 ? row[n] " |" : $3) " " $5 " " $6 " " $7 }
             END { for (i = 1; i <= seen[0]; i++) print row[i] }'
}

has_all_collectives() {
    diff -u - <(table) <<'EOF'
BARRIER NONE 0 0 | NONE 0 0 | NONE 0 0
BCAST 1 0 8 | 1 24 8 | 1 0 8
REDUCE 1 8 0 | 1 8 24 | 1 8 0
ALLREDUCE NONE 24 24 | NONE 24 24 | NONE 24 24
GATHER 1 8 0 | 1 8 24 | 1 8 0
GATHERV 1 4 0 | 1 8 24 | 1 12 0
SCATTER 1 0 8 | 1 24 8 | 1 0 8
SCATTERV 1 0 4 | 1 24 8 | 1 0 12
ALLGATHER NONE 24 24 | NONE 24 24 | NONE 24 24
ALLGATHERV NONE 12 24 | NONE 24 24 | NONE 36 24
ALLTOALL NONE 24 24 | NONE 24 24 | NONE 24 24
ALLTOALLV NONE 24 12 | NONE 24 24 | NONE 24 36
ALLTOALLW NONE 11 3 | NONE 11 6 | NONE 11 24
REDUCE_SCATTER NONE 24 12 | NONE 24 24 | NONE 24 36
REDUCE_SCATTER_BLOCK NONE 24 24 | NONE 24 24 | NONE 24 24
SCAN NONE 24 8 | NONE 16 16 | NONE 8 24
EXSCAN NONE 16 0 | NONE 8 8 | NONE 0 16
EOF
}

@test "blocking collectives have their roots and bytes" {
    traced_whole 3 collective.c blocking
    has_all_collectives
}

@test "non-blocking collectives have the same" {
    traced_whole 3 collective.c immediate
    has_all_collectives
    equal "$(count '^NON_BLOCKING_COLLECTIVE_REQUEST')" 51
}

@test "persistent collectives have the same" {
    needs_function MPI_Bcast_init
    traced_whole 3 collective.c persistent
    has_all_collectives
}

@test "a block that stays in place is not counted" {
    traced_whole 3 collective.c in_place
    diff -u - <(table) <<'EOF'
REDUCE 1 8 0 | 1 0 16 | 1 8 0
GATHER 1 8 0 | 1 0 16 | 1 8 0
GATHERV 1 4 0 | 1 0 16 | 1 12 0
SCATTER 1 0 8 | 1 16 0 | 1 0 8
SCATTERV 1 0 4 | 1 16 0 | 1 0 12
ALLREDUCE NONE 16 16 | NONE 16 16 | NONE 16 16
ALLGATHER NONE 16 16 | NONE 16 16 | NONE 16 16
ALLGATHERV NONE 8 20 | NONE 16 16 | NONE 24 12
ALLTOALL NONE 16 16 | NONE 16 16 | NONE 16 16
ALLTOALLV NONE 16 16 | NONE 16 16 | NONE 16 16
REDUCE_SCATTER NONE 20 8 | NONE 16 16 | NONE 12 24
SCAN NONE 16 0 | NONE 8 8 | NONE 0 16
EOF
}

@test "collectives and messages cross an intercommunicator" {
    traced_whole 3 collective.c inter
    equal "$(matched)" "1 4"
    diff -u - <(table) <<'EOF'
BCAST THIS_GROUP 0 0 | SELF 8 0 | 1 0 8
GATHERV 0 4 0 | 0 8 0 | SELF 0 12
ALLGATHER NONE 8 20 | NONE 8 20 | NONE 40 16
ALLREDUCE NONE 8 8 | NONE 8 8 | NONE 16 16
EOF
}

@test "neighbourhood collectives count the neighbours that exist" {
    traced_whole 3 collective.c neighbours
    diff -u - <(table) <<'EOF'
ALLGATHER NONE 8 8 | NONE 16 16 | NONE 8 8
ALLTOALL NONE 12 12 | NONE 24 24 | NONE 12 12
ALLTOALLV NONE 12 0 | NONE 0 4 | NONE 0 8
EOF
}

# Each communicator but MPI_COMM_SELF, with the world ranks of its group or groups.
communicators() {
    otf2-print -G ranktrace-out/traces.otf2 | sed -E 's/ \("[^)]*\)//g' | awk -F'"' '
        /^GROUP/ { split($0, word, " "); sub(/.*Members?: /, ""); gsub(/,/, ""); members[word[2]] = $0 }
        /^(INTER_)?COMM / && $2 != "MPI_COMM_SELF" {
            print $2 ": " members[substr($5, 3) + 0] (/^INTER/ ? " and " members[substr($7, 3) + 0] : "") }' |
        LC_ALL=C sort
}

@test "every constructor gives one communicator with the right members" {
    traced_whole 4 comm.c constructors
    equal "$(matched)" "59 236"
    diff -u - <(communicators) <<'EOF'
MPI_COMM_WORLD: 0 1 2 3
column: 0 2
column: 1 3
create: 3 1
distributed: 0 1 2 3
dup: 0 1 2 3
graph: 0 1
grid: 0 1 2 3
group: 3 1
group: 3 1
half: 0 1
half: 2 3
host: 0 1 2 3
idup: 0 1 2 3
inter dup: 0 1 and 2 3
inter split: 0 and 2
inter split: 1 and 3
inter: 0 1 and 2 3
merged: 2 3 0 1
self: 0
self: 1
self: 2
self: 3
split: 3 2 1
EOF
    equal "$(otf2-print -G ranktrace-out/traces.otf2 | grep '^CART_COORDINATE.*"grid"' |
        sed 's/.*Coordinates: //' | xargs)" "(0, 0) (0, 1) (1, 0) (1, 1)"
}

@test "3,000 communicators stay apart" {
    traced_whole 2 comm.c many
    equal "$(communicators | grep -c '^again: 0 1$') $(matched)" "3000 6000 24000"
}

@test "two programs launched as A : B are one job" {
    cp "$(program mpi/comm.c)" other
    ranktrace run -- "$MPIRUN" -n 1 "$(program mpi/comm.c)" ring : -n 1 ./other ring
    checks_clean
    equal "$(communicators) $(matched)" "ring: 0 1 2 8"
}

@test "spawned processes join the trace, with a world of their own" {
    timeout 20 "$MPIRUN" -n 2 "$(program mpi/comm.c)" spawn || skip "$MPI_NAME cannot spawn here"
    ranktrace run -- "$MPIRUN" -n 2 "$(program mpi/comm.c)" spawn
    checks_clean
    contains "$(otf2-print -G ranktrace-out/traces.otf2)" "processes of another launch"
    equal "$(communicators | xargs) $(matched)" "ring: 0 1 ring: 2 3 4 16"
}

@test "a session needs no MPI_Init" {
    needs_function MPI_Session_init
    traced_whole 2 comm.c session
    equal "$(communicators | grep session) $(matched)" "session: 0 1 2 8"
}

@test "one-sided calls are RMA records" {
    traced_whole 2 rma_io.c windows
    records 'RMA_[A-Z_]*' >all
    diff -u - <(sed -n 's/^0 RMA_//p' all | grep -v BEGIN) <<'EOF'
WIN_CREATE "shared"
COLLECTIVE_END CREATE_HANDLE_AND_ALLOCATE "shared" {PROCESS} NONE 0 0
COLLECTIVE_END BARRIER "shared" {PROCESS MEMORY} NONE 0 0
PUT "shared" 1 4
GET "shared" 1 8
OP_COMPLETE_BLOCKING "shared"
COLLECTIVE_END BARRIER "shared" {PROCESS MEMORY} NONE 0 0
REQUEST_LOCK "shared" 1 0 EXCLUSIVE
ATOMIC "shared" 1 ACCUMULATE 12 0
OP_COMPLETE_BLOCKING "shared"
ATOMIC "shared" 1 FETCH_AND_ACCUMULATE 0 4
ATOMIC "shared" 1 COMPARE_AND_SWAP 8 4
PUT "shared" 1 20
OP_COMPLETE_NON_BLOCKING "shared"
OP_COMPLETE_BLOCKING "shared"
RELEASE_LOCK "shared" 1 0
SYNC "shared" 1 NOTIFY_OUT
SYNC "shared" 1 NOTIFY_IN
PUT "shared" 1 24
OP_COMPLETE_BLOCKING "shared"
SYNC "shared" 1 NOTIFY_OUT
SYNC "shared" 1 NOTIFY_IN
WIN_DESTROY "shared"
COLLECTIVE_END DESTROY_HANDLE_AND_DEALLOCATE "shared" {PROCESS} NONE 0 0
EOF
    equal "$(grep -c '^1 ' all)" "$(grep -c '^0 ' all)"
}

has_file_records() {
    diff -u - <(records 'IO_[A-Z_]*' | sed -n 's/^0 IO_//p') <<'EOF'
CREATE_HANDLE "data.bin" READ_WRITE {CREATE} NONE
OPERATION_BEGIN "data.bin" WRITE NONE 4
OPERATION_COMPLETE "data.bin" 4
OPERATION_BEGIN "data.bin" WRITE {COLLECTIVE} 8
OPERATION_COMPLETE "data.bin" 8
OPERATION_BEGIN "data.bin" WRITE {NON_BLOCKING} 12
OPERATION_ISSUED "data.bin"
OPERATION_COMPLETE "data.bin" 12
OPERATION_BEGIN "data.bin" WRITE {NON_BLOCKING COLLECTIVE} 16
OPERATION_ISSUED "data.bin"
OPERATION_COMPLETE "data.bin" 16
OPERATION_BEGIN "data.bin" FLUSH {COLLECTIVE} 0
OPERATION_COMPLETE "data.bin" 0
OPERATION_BEGIN "data.bin" READ NONE 200
OPERATION_COMPLETE "data.bin" 16
DESTROY_HANDLE "data.bin"
DELETE_FILE "MPI-IO" "file://data.bin"
EOF
    # The library's own collectives are not shown.
    equal "$(count '^ENTER') $(count '^MPI_COLLECTIVE_END')" "33 4"
}

@test "file calls are I/O records" {
    traced_whole 2 rma_io.c files
    has_file_records
}

@test "they are the same through ROMIO, which calls MPI itself" {
    is_open_mpi || skip "MPICH always uses ROMIO"
    OMPI_MCA_io=^ompio traced_whole 2 rma_io.c files
    has_file_records
}

# Describes a random but right exchange of messages, for write_trace, by playing MPI's rules: receives
# with wildcards match in the order of posting, complete in any order, and some requests are
# cancelled. Each message has a size of its own, so that any other matching is a fault. Takes SEED.
function pick(count) {
    return int(rand() * count)
}

function say(rank, text) {
    said[rank] = said[rank] "at " (++now) "; " text "\n"
}

function fits(receive, send) {
    return state[receive] == "open" && state[send] == "flying" && owner[receive] == peer[send] &&
        (peer[receive] < 0 || peer[receive] == owner[send]) &&
        (tag[receive] < 0 || tag[receive] == tag[send])
}

function deliver(    receive, send) {
    for (send = 1; send <= requests; send++)
        for (receive = 1; receive <= requests && state[send] == "flying"; receive++)
            if (fits(receive, send)) {
                state[receive] = state[send] = "matched"
                source[receive] = send
            }
}

function start(rank, is_send, other, chosen) {
    owner[++requests] = rank
    peer[requests] = other
    tag[requests] = chosen
    state[requests] = is_send ? "flying" : "open"
    say(rank, is_send ? "isend " other " world " chosen " " requests " " requests : "post " requests)
    deliver()
}

function finish(request,    send) {
    if (state[request] == "flying" || state[request] == "open") {
        state[request] = "cancelled"
    } else if (state[request] == "cancelled") {
        say(owner[request], "cancel " request)
        state[request] = "done"
    } else if (state[request] == "matched") {
        send = (request in source) ? source[request] : 0
        if (send)
            say(owner[request], "irecv " owner[send] " world " tag[send] " " send " " request)
        else
            say(owner[request], "sent " request)
        state[request] = "done"
    }
}

BEGIN {
    srand(seed)
    RANKS = 3
    PEERS = 4 # with the wildcard
    now = requests = 0
    for (step = 0; step < 400; step++) {
        action = pick(5)
        if (action < 2)
            start(pick(RANKS), 1, pick(RANKS), pick(2))
        else if (action < 4)
            start(pick(RANKS), 0, pick(PEERS) - 1, pick(3) - 1)
        for (step_of_finish = 0; step_of_finish < 3 && requests; step_of_finish++) {
            chosen_request = requests - pick(requests < 40 ? requests : 40)
            if (state[chosen_request] == "matched" || !pick(8))
                finish(chosen_request)
        }
    }
    for (step = 0; step < 2 * requests; step++)
        finish(requests - step % requests)
    print "ranks", RANKS
    for (step = 0; step < RANKS; step++)
        print "on " step "\n" said[step]
}

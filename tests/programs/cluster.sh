#!/usr/bin/env bash
# cluster.sh COMMAND...: runs COMMAND on the login node of a private network that has the hosts
# alpha, beta and gamma. Launchers reach them through this script, in place of ssh, and as with ssh
# no environment comes along. The hosts have booted at different times, and each has a FAKETIME for
# programs that load libfaketime.
set -euo pipefail
export PATH="$PATH:/usr/sbin:/sbin"
self=$(realpath "$0")
hosts=(alpha beta gamma)
declare -A uptime_shift=([alpha]=0 [beta]=1000 [gamma]=86400)
declare -A wall_clock=([alpha]='+0' [beta]='+7 x1.0001' [gamma]='-3 x0.9999')

build_network() {
    mount -t tmpfs tmpfs /run
    hostname login
    printf '127.0.0.1 localhost\n192.0.2.1 login\n' >/run/hosts
    ip link set lo up
    ip link add switch type bridge
    ip address add 192.0.2.1/24 dev switch
    ip link set switch up
    for i in "${!hosts[@]}"; do
        local host=${hosts[i]} address=192.0.2.$((i + 2))
        echo "$address $host" >>/run/hosts
        ip netns add "$host"
        ip link add name "$host" master switch up type veth peer name eth0 netns "$host"
        printf 'link set lo up\naddress add %s/24 dev eth0\nlink set eth0 up\n' "$address" |
            ip -netns "$host" -batch -
    done
    mount --bind /run/hosts /etc/hosts
    ln -s "$self" /run/ssh
}

log_in() {
    while [[ $1 == -* ]]; do shift; done
    local host=$1
    shift
    exec env -i PATH="$PATH" HOME="$HOME" FAKETIME="${wall_clock[$host]}" \
        nsenter --net="/run/netns/$host" \
        unshare --uts --time --monotonic "${uptime_shift[$host]}" --fork \
        bash -c "hostname $host; $*"
}

if [[ $0 == /run/ssh ]]; then
    log_in "$@"
elif [[ $1 == --inside ]]; then
    shift
    build_network
    export OMPI_MCA_plm_rsh_agent=/run/ssh OMPI_MCA_plm_rsh_no_tree_spawn=1
    export PRTE_MCA_plm_ssh_agent=/run/ssh PRTE_MCA_plm_ssh_no_tree_spawn=1
    export HYDRA_LAUNCHER=ssh HYDRA_LAUNCHER_EXEC=/run/ssh
    exec "$@"
else
    exec unshare --map-root-user --net --uts --mount "$self" --inside "$@"
fi

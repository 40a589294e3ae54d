#!/usr/bin/env bash
# Spread a society over a Docker Swarm: deploy/up.sh [ROBOTS]. See docs/scaling.md.
# Run it on a manager, which will host the world. Run again, it keeps every key and every home.
set -euo pipefail

export ATRON_ROBOTS=${1:-8}
export ATRON_STACK=${ATRON_STACK:-atron} ATRON_IMAGE=${ATRON_IMAGE:-atron}
export ATRON_SCENARIO=${ATRON_SCENARIO:-default} ATRON_SEED=${ATRON_SEED:-0}
export ATRON_SET=${ATRON_SET:-} ATRON_RATE=${ATRON_RATE:-20}

fail() { echo "up.sh: $*" >&2; exit 2; }
[[ $ATRON_ROBOTS =~ ^[1-9][0-9]{0,3}$ ]] || fail "the number of robots is 1 or more, not $ATRON_ROBOTS"
[[ $(docker info --format '{{.Swarm.ControlAvailable}}') == true ]] || fail "this is no swarm manager"

here=$(dirname "$0")
self=$(docker info --format '{{.Swarm.NodeID}}')
mapfile -t nodes < <(docker node ls --format '{{.ID}} {{.Status}} {{.Availability}}' |
    awk '$2 == "Ready" && $3 == "Active" {print $1}')
((${#nodes[@]})) || fail "no node is ready and active"
drafts=$(mktemp -d)
trap 'rm -r "$drafts"' EXIT

home_of() { docker node ls --quiet --filter "node.label=$ATRON_STACK.$1=home"; }

# settle NAME NODE: a service that has a home keeps it, even while that node is down.
settle() {
    [[ $(home_of "$1") ]] || docker node update --label-add "$ATRON_STACK.$1=home" "$2" > /dev/null
}

in_the_world() {
    docker run --rm --network none --volume "${ATRON_STACK}_world:/data" \
        --env ATRON_SCENARIO --env ATRON_SEED --env ATRON_SET --env ATRON_ROBOTS "$ATRON_IMAGE" "$@"
}

# invite NAME ROLE: the key goes from the world's volume into a secret, and lies in no file between.
invite() {
    docker secret inspect "${ATRON_STACK}_$1" > /dev/null 2>&1 && return
    local invitation
    invitation=$(in_the_world atron invite /data "$1" --role "$2" --address world:7700)
    printf %s "$invitation" | docker secret create "${ATRON_STACK}_$1" - > /dev/null
}

settle world "$self"
[[ $(home_of world) == "$self" ]] || fail "run this on the world's node, $(home_of world)"
# A world of no ticks leaves its folder and its keys.
in_the_world test -d /data/world/keys || in_the_world atron world --out /data --ticks 0
invite monitor monitor

files=(--compose-file "$here/stack.yml")
for ((number = 1; number <= ATRON_ROBOTS; number++)); do
    settle "r$number" "${nodes[number % ${#nodes[@]}]}"
    invite "r$number" robot
    sed "s/__NAME__/r$number/g" "$here/robot.yml" > "$drafts/r$number.yml"
    files+=(--compose-file "$drafts/r$number.yml")
done
docker stack deploy --resolve-image "${ATRON_RESOLVE:-always}" "${files[@]}" "$ATRON_STACK"

# One robot of the stack; up.sh fills in its name. It has a key that no other service is given, and
# a home that no other mounts, on the node that carries its label.
version: "3.8"

services:
  __NAME__:
    image: ${ATRON_IMAGE}
    init: true
    cap_drop: [ALL]
    logging:
      options: {max-size: 10m, max-file: "3"}
    command: atron robot --home /data --invitation /run/secrets/invitation
    environment:
      ATRON_SCENARIO: ${ATRON_SCENARIO}
      ATRON_SEED: ${ATRON_SEED}
      ATRON_SET: robots=${ATRON_ROBOTS} ${ATRON_SET}
    networks: [field]
    volumes: ["__NAME__:/data"]
    secrets:
      - {source: __NAME__, target: invitation, uid: "65532", gid: "65532", mode: 0400}
    deploy:
      endpoint_mode: dnsrr
      placement:
        constraints: ["node.labels.${ATRON_STACK}.__NAME__ == home"]

volumes:
  __NAME__:

secrets:
  __NAME__: {external: true, name: "${ATRON_STACK}___NAME__"}

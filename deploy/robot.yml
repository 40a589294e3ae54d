# One robot of the stack; up.sh puts its name in place of ROBOT. It has a key that no other service
# is given, and a home that no other mounts, on the node that carries its label.
version: "3.8"

services:
  ROBOT:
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
    volumes: ["ROBOT:/data"]
    secrets:
      - {source: ROBOT, target: invitation, uid: "1000", gid: "1000", mode: 0400}
    deploy:
      endpoint_mode: dnsrr
      placement:
        constraints: ["node.labels.${ATRON_STACK}.ROBOT == home"]

volumes:
  ROBOT:

secrets:
  ROBOT: {external: true, name: "${ATRON_STACK}_ROBOT"}

# The world and its monitor on a Docker Swarm. up.sh adds one copy of robot.yml for each robot.
# No port is published: a swarm would open it on every interface of every node.
version: "3.8"

x-process: &process
  image: ${ATRON_IMAGE}
  init: true
  cap_drop: [ALL]
  logging:
    options: {max-size: 10m, max-file: "3"}
  # A volume lies on one node, so its service stays there.
  deploy:
    endpoint_mode: dnsrr
    placement:
      constraints: ["node.labels.${ATRON_STACK}.world == home"]

services:
  world:
    <<: *process
    command: atron world --out /data --listen 0.0.0.0:7700
    environment:
      ATRON_SCENARIO: ${ATRON_SCENARIO}
      ATRON_SEED: ${ATRON_SEED}
      ATRON_SET: ${ATRON_SET}
      ATRON_ROBOTS: ${ATRON_ROBOTS}
      ATRON_RATE: ${ATRON_RATE}
      ATRON_PATIENCE: 120
    networks: [field]
    volumes: ["world:/data"]

  monitor:
    <<: *process
    command: atron monitor --out /data --invitation /run/secrets/invitation
    networks: [field]
    volumes: ["log:/data"]
    secrets:
      - {source: monitor, target: invitation, uid: "65532", gid: "65532", mode: 0400}

networks:
  field: {driver: overlay, internal: true}

volumes:
  world:
  log:

secrets:
  monitor: {external: true, name: "${ATRON_STACK}_monitor"}

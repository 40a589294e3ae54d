# A world, four robots and the monitor: `docker compose up`. See docs/running.md.

x-process: &process
  image: ${ATRON_IMAGE:-atron}
  pull_policy: never
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  dns_opt: ["timeout:1", "attempts:1"]  # A look-up of the world hangs for as long while it is down.
  security_opt: ["no-new-privileges:true"]
  logging:
    options: {max-size: 10m, max-file: "3"}

x-story: &story
  ATRON_ROBOTS: 4
  ATRON_SCENARIO: ${ATRON_SCENARIO:-default}
  ATRON_SEED: ${ATRON_SEED:-0}
  ATRON_SET: ${ATRON_SET:-}

x-robot: &robot
  <<: *process
  command: atron robot --home /data
  environment:
    <<: *story
    ATRON_INVITATION: /invitation/invitation.json
  networks: [field]

services:
  world:
    <<: *process
    build:
      context: .
      args:
        BASE_IMAGE: ${ATRON_BASE_IMAGE:-python:3.11-slim}
    command: atron world --out /data --invitations /invitations --listen 0.0.0.0:7700
    environment:
      <<: *story
      ATRON_RATE: ${ATRON_RATE:-20}
      ATRON_PATIENCE: 30
      ATRON_ADDRESS: world:7700
    networks: [field, gallery]
    volumes:
      - world:/data
      - monitor-key:/invitations/monitor
      - r1-key:/invitations/r1
      - r2-key:/invitations/r2
      - r3-key:/invitations/r3
      - r4-key:/invitations/r4

  # A robot's home is mounted by that robot alone. Its key comes in a volume that the world fills.
  r1: {<<: *robot, volumes: ["r1:/data", "r1-key:/invitation:ro"]}
  r2: {<<: *robot, volumes: ["r2:/data", "r2-key:/invitation:ro"]}
  r3: {<<: *robot, volumes: ["r3:/data", "r3-key:/invitation:ro"]}
  r4: {<<: *robot, volumes: ["r4:/data", "r4-key:/invitation:ro"]}

  # For `docker compose run`, with an invitation and a home of your choosing.
  guest: {<<: *robot, profiles: [guest]}

  # The mind of one robot: `ATRON_ROBOT=r2 docker compose run --rm --service-ports mind`.
  mind:
    <<: *process
    profiles: [mind]
    command: atron mind /data --host 0.0.0.0 --port ${ATRON_MIND_PORT:-8001}
    environment: *story
    restart: "no"
    healthcheck: {disable: true}
    ports: ["127.0.0.1:${ATRON_MIND_PORT:-8001}:${ATRON_MIND_PORT:-8001}"]
    networks: [mind]
    volumes: ["${ATRON_ROBOT:-r1}:/data:ro"]

  monitor:
    <<: *process
    # In a folder that is closed to others, its files are open, so that the folder's owner can use
    # them. Where it cannot write to the host's folder, it logs into a volume.
    command:
      - sh
      - -ec
      - |
        if [ "$$(stat -c %a:%g /host)" = 770:65532 ]; then umask 0; else umask 077; fi
        if [ -w /host ]; then ln -sfn /host ~/log; else
          ln -sfn /data ~/log
          echo "The host's folder cannot be written. To fetch the log: docker compose cp monitor:/data DIR"
        fi
        exec atron monitor --out /log --set-aside --host 0.0.0.0 --port ${ATRON_PORT:-8000} --private
    environment:
      ATRON_INVITATION: /invitation/invitation.json
    ports: ["127.0.0.1:${ATRON_PORT:-8000}:${ATRON_PORT:-8000}"]
    networks: [gallery]
    volumes: ["${ATRON_LOG:-./compose-log}:/host", "log:/data", "monitor-key:/invitation:ro"]
    depends_on:
      log-folder: {condition: service_completed_successfully}

  # Docker makes a missing host folder as root. This hands it to the owner of this file, lets the
  # monitor write there, shuts all others out, and ends. A folder that a virtual machine shares with
  # its host may refuse, and is then left as it is.
  log-folder:
    <<: *process
    command:
      - sh
      - -c
      - |
        [ -O /host ] && chown --reference /owner /host
        chgrp 65532 /host && chmod 770 /host
        exit 0
    user: root
    cap_add: [CHOWN, FOWNER]
    restart: "no"
    healthcheck: {disable: true}
    network_mode: none
    volumes: ["${ATRON_LOG:-./compose-log}:/host", "./docker-compose.yml:/owner:ro"]

networks:
  field: {internal: true}  # Robots reach the world, and neither the page nor the internet.
  gallery:
  mind:

volumes:
  world:
  log:
  monitor-key:
  r1:
  r2:
  r3:
  r4:
  r1-key:
  r2-key:
  r3-key:
  r4-key:

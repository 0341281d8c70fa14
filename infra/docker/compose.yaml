# The broker, the coordinator and the site:
#   docker compose up --detach
# An agent for this machine's NVIDIA cards as well:
#   docker compose exec tare tare enroll docker-host --url nats://tare:7421 --out /data/agent.join
#   docker compose --profile gpu up --detach

name: tare

services:
  tare:
    image: tare:0.2.0
    build:
      context: ../..
      dockerfile: infra/docker/Dockerfile
    init: true
    restart: unless-stopped
    cap_drop: [ALL]
    ports:
      - 127.0.0.1:7420:7420
      - 7421:7421
    volumes:
      - data:/data

  agent:
    image: tare:0.2.0
    profiles: [gpu]
    depends_on: [tare]
    command: [agent, --join, /hub/agent.join]
    restart: unless-stopped
    cap_drop: [ALL]
    # The driver names processes by their ids on the host, and the agent must tell its own from a job's.
    pid: host
    gpus: all
    volumes:
      - spool:/data
      - data:/hub:ro

volumes:
  data:
  spool:

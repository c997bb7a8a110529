# The application gets a container of its own, with no key, no runs and no network. Only the display is shared.
#
#   docker compose run --rm agent run "Add up column B and save" --display :1
services:
  desktop:
    build: { context: ., target: libreoffice }
    entrypoint: ["tini", "--", "python", "-m", "handrail_drivers.desktop", ":1"]
    command: ["soffice", "--calc"]
    network_mode: none
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    volumes:
      - display:/tmp/.X11-unix
      - documents:/work
    healthcheck:
      test: ["CMD", "test", "-S", "/tmp/.X11-unix/X1"]
      interval: 1s
      retries: 90

  agent:
    build: .
    depends_on:
      desktop: { condition: service_healthy }
    environment:
      MODEL_API_KEY:
      OPENAI_API_KEY:
      AZURE_OPENAI_API_KEY:
      AZURE_OPENAI_AD_TOKEN:
      OPENROUTER_API_KEY:
      XAUTHORITY: /tmp/.X11-unix/X1.cookie
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    volumes:
      - display:/tmp/.X11-unix:ro
      - runs:/runs

  # docker compose --profile fleet up --scale worker=4 temporal worker
  temporal:
    profiles: [fleet]
    image: temporalio/temporal
    command: ["server", "start-dev", "--ip", "0.0.0.0", "--db-filename", "/home/temporal/temporal.db"]
    ports: ["127.0.0.1:7233:7233"] # the development server has no authentication
    volumes:
      - temporal:/home/temporal
    healthcheck:
      test: ["CMD", "temporal", "operator", "cluster", "health"]
      interval: 2s
      retries: 30

  worker:
    profiles: [fleet]
    build: .
    command: ["worker", "--temporal", "temporal:7233"]
    depends_on:
      temporal: { condition: service_healthy }
    restart: unless-stopped
    stop_grace_period: 70s # time to finish the rows in hand
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    volumes:
      - runs:/runs

volumes:
  temporal:
  display:
  documents:
  runs:

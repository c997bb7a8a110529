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
      XAUTHORITY: /tmp/.X11-unix/X1.cookie
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    volumes:
      - display:/tmp/.X11-unix:ro
      - runs:/runs

volumes:
  display:
  documents:
  runs:

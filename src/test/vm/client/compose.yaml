x-muster: {requires: {pages: }}
services:
  app:
    x-muster: {runtime: process}
    command: [sleep, "86400"]
    environment: {PAGES: "${PAGES_HOST}:${PAGES_PORT}"}
    stop_grace_period: 0s
    deploy: {update_config: {monitor: 0s}}

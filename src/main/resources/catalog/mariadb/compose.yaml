name: mariadb
x-muster:
  settings:
    MARIADB_IMAGE:
      default: mariadb:11.8
      description: The official image, or one built on it, of version 11.4 or later
  provides:
    mariadb:
      service: db
      port: 3306
      facts:
        url: mysql://${MUSTER_GRANT_USER}:${MUSTER_GRANT_PASSWORD}@${MUSTER_HOST}:${MUSTER_PORT}/${MUSTER_GRANT_NAME}
      grant: [sh, /muster/mariadb.sh, grant]
      revoke: [sh, /muster/mariadb.sh, revoke]
      purge: [sh, /muster/mariadb.sh, purge]
      check: [sh, /muster/mariadb.sh, report]
  seats:
    mariadb: {delivers: [mariadb]}

services:
  db:
    image: ${MARIADB_IMAGE}
    restart: always
    stop_grace_period: 1m
    environment:
      MARIADB_AUTO_UPGRADE: "1"
    volumes:
      - data:/var/lib/mysql
    secrets:
      - source: root
        x-muster: {env: MARIADB_ROOT_PASSWORD}
    configs:
      - {source: script, target: /muster/mariadb.sh}
      - {source: server, target: /etc/mysql/conf.d/muster.cnf}
      # The image runs these in the order of their names, and can run none after this one.
      - {source: setup, target: /docker-entrypoint-initdb.d/zz-muster.sql}
    x-muster:
      backup:
        dump: [sh, /muster/mariadb.sh, dump]
        restore: [sh, /muster/mariadb.sh, restore]
        check: [sh, /muster/mariadb.sh, check]
        grants: true
    healthcheck:
      test: [CMD, sh, /muster/mariadb.sh, ready]
      interval: 2s
      retries: 5
      start_period: 2m

volumes:
  data:

secrets:
  root:
    external: true
    name: ${MUSTER_MODULE}.root
    x-muster:
      generate: true
      on_change: none
      rotate: [sh, /muster/mariadb.sh, rotate]

configs:
  script: {file: mariadb.sh}
  server: {file: muster.cnf}
  setup: {file: setup.sql}

#!/bin/sh
# make-image.sh busybox|python|mariadb|postgres NAME: imports an image made of this machine's own programs.
set -eu
: "${DOCKER_HOST:?must name a test engine}"
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
cd "$root"
umask 022
chmod 755 .
mkdir bin etc root var
mkdir -m 1777 tmp
cp "$(command -v busybox)" bin/busybox
for applet in $(bin/busybox --list); do
  [ -e "bin/$applet" ] || ln -s busybox "bin/$applet"
done
printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/:/bin/sh >etc/passwd
printf '%s\n' root:x:0: nogroup:x:65534: >etc/group

# Copies programs with their libraries.
add_programs() {
  # shellcheck disable=SC2046 # A list of paths without spaces.
  cp -rL --parents "$@" $(ldd "$@" | grep -o '/[^ ]* (' | tr -d '(' | sort -u) .
}

if [ "$1" = python ]; then
  library=/usr/lib/$(basename "$(readlink -f /usr/bin/python3)")
  driver=/usr/lib/python3/dist-packages/psycopg2
  tar -cC / --exclude=test --exclude='config-*' "${library#/}" "${driver#/}" | tar -x
  add_programs /usr/bin/python3 "$driver"/*.so "$library"/lib-dynload/_ssl*.so
  printf '#!/bin/sh\n' >bin/pip
  chmod 755 bin/pip
fi

if [ "$1" = mariadb ]; then
  from=${MUSTER_TEST_MARIADB:?is set by scripts/test}
  libraries=$(dirname "$from"/usr/lib/*/libc.so.6)
  loader=$(echo "$libraries"/ld-linux*)
  for program in sbin/mariadbd bin/mariadb bin/mariadb-dump bin/my_print_defaults; do
    for file in "$from/usr/$program" $("$loader" --library-path "$libraries" --list "$from/usr/$program" |
      grep -o "$from/[^ ]* (" | tr -d '('); do
      install -D "$file" ".${file#"$from"}"
    done
  done
  install -D "$loader" ".$(patchelf --print-interpreter "$from/usr/bin/mariadb")"
  tar -cC "$from" usr/bin/mariadb-install-db usr/share/mariadb | tar -x
  echo mysql:x:999:999::/var/lib/mysql:/bin/sh >>etc/passwd
  echo mysql:x:999: >>etc/group
  mkdir -p var/lib/mysql run/mysqld etc/mysql/conf.d docker-entrypoint-initdb.d
  chown 999:999 var/lib/mysql run/mysqld
  # Making a key for TLS, and a log of the usual size, would take most of each start.
  printf '%s\n' '[client-server]' skip-ssl '[mariadbd]' skip-name-resolve innodb-log-file-size=8M \
    '!includedir /etc/mysql/conf.d/' >etc/mysql/my.cnf

  cat >bin/entrypoint <<'SCRIPT'
#!/bin/sh
set -eu
[ "$1" = mariadbd ] || exec "$@"
if [ "$(id -u)" = 0 ]; then
  chown mysql:mysql /var/lib/mysql
  exec start-stop-daemon -S -c mysql:mysql -p /nonexistent -x /bin/entrypoint -- "$@"
fi
if [ ! -d /var/lib/mysql/mysql ]; then
  password=$(printf %s "${MARIADB_ROOT_PASSWORD:?is not set}" | sed "s/[\\\\']/\\\\&/g")
  mariadb-install-db --datadir=/var/lib/mysql --rpm --cross-bootstrap --auth-root-authentication-method=normal --skip-test-db
  "$@" --skip-networking &
  until mariadb -u root -e 'DO 1' 2>/dev/null; do
    kill -0 $!
    sleep 0.1
  done
  mariadb -u root --binary-mode <<SQL
DROP USER IF EXISTS root@'127.0.0.1', root@'::1';
SET PASSWORD FOR root@localhost = PASSWORD('$password');
GRANT ALL ON *.* TO root@'%' IDENTIFIED BY '$password' WITH GRANT OPTION;
GRANT PROXY ON ''@'%' TO root@'%' WITH GRANT OPTION;
CREATE USER healthcheck@localhost IDENTIFIED BY '$(hostname)';
SQL
  for file in /docker-entrypoint-initdb.d/*.sql; do
    MYSQL_PWD=$MARIADB_ROOT_PASSWORD mariadb -u root <"$file"
  done
  kill $!
  wait $!
fi
exec "$@"
SCRIPT
  chmod 755 bin/entrypoint
  tar -c --numeric-owner . | docker import -c 'ENV PATH=/bin:/usr/bin:/usr/sbin' -c 'VOLUME /var/lib/mysql' \
    -c 'EXPOSE 3306' -c 'ENTRYPOINT ["/bin/entrypoint"]' -c 'CMD ["mariadbd"]' - "$2"
  exit
fi

if [ "$1" != postgres ]; then
  tar -c . | docker import -c 'ENV PATH=/bin:/usr/bin' -c 'CMD ["sh"]' - "$2"
  exit
fi

home=$(find /usr/lib/postgresql -mindepth 1 -maxdepth 1 | sort -V | tail -n 1)
for program in postgres initdb psql pg_isready pg_ctl pg_dump pg_dumpall; do
  add_programs "$home/bin/$program"
done
add_programs "$home/lib/plpgsql.so" "$home/lib/dict_snowball.so"
cp -rL --parents "/usr/share/postgresql/${home##*/}" /usr/share/zoneinfo/UTC .
echo postgres:x:999:999::/var/lib/postgresql:/bin/sh >>etc/passwd
echo postgres:x:999: >>etc/group
mkdir -p var/lib/postgresql/data var/run/postgresql
chown -R 999:999 var/lib/postgresql var/run/postgresql

cat >bin/entrypoint <<'SCRIPT'
#!/bin/sh
set -eu
[ "$1" = postgres ] || exec "$@"
if [ -n "${POSTGRES_PASSWORD_FILE:-}" ]; then
  POSTGRES_PASSWORD=$(cat "$POSTGRES_PASSWORD_FILE")
  export POSTGRES_PASSWORD POSTGRES_PASSWORD_FILE=
fi
if [ "$(id -u)" = 0 ]; then
  chown postgres:postgres "$PGDATA"
  exec start-stop-daemon -S -c postgres:postgres -p /nonexistent -x /bin/entrypoint -- "$@"
fi
chmod 700 "$PGDATA"
if [ ! -e "$PGDATA/PG_VERSION" ]; then
  user=${POSTGRES_USER:-postgres}
  printf '%s\n' "${POSTGRES_PASSWORD:?is not set}" >/tmp/password
  initdb --no-sync -E UTF8 -U "$user" --pwfile /tmp/password --auth-local trust --auth-host scram-sha-256
  rm /tmp/password
  echo 'host all all all scram-sha-256' >>"$PGDATA/pg_hba.conf"
  echo "listen_addresses = '*'" >>"$PGDATA/postgresql.conf"
  if [ "${POSTGRES_DB:-$user}" != postgres ]; then
    echo "CREATE DATABASE \"${POSTGRES_DB:-$user}\"" | postgres --single postgres >/dev/null
  fi
fi
exec "$@"
SCRIPT
chmod 755 bin/entrypoint

base=$(tar -c --numeric-owner . | docker import -c "ENV PATH=$home/bin:/bin PGDATA=/var/lib/postgresql/data" \
  -c 'VOLUME /var/lib/postgresql/data' -c 'EXPOSE 5432' \
  -c 'ENTRYPOINT ["/bin/entrypoint"]' -c 'CMD ["postgres"]' -)
# An import cannot set the stop signal.
container=$(docker create --stop-signal SIGINT "$base")
docker commit "$container" "$2"
docker rm -v "$container"

set -eu
cd "$(dirname "$0")"

# PostgreSQL refuses to run as root.
if [ "$(id -u)" = 0 ]; then
    [ "$1" != create ] || chown postgres .
    exec setpriv --reuid postgres --regid postgres --clear-groups ./control "$@"
fi

certify() {
    name=$1
    shift
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
        -subj "/CN=$name" -keyout "$name.key" -out "$name.crt" "$@" 2> openssl.log ||
        { cat openssl.log >&2; exit 1; }
}

case $1 in
create)
    echo "$PASSWORD" > password
    "$BIN/initdb" --pgdata data --username runner --pwfile password --auth scram-sha-256 \
        --encoding UTF8 --no-locale --no-sync
    certify ca
    certify other-ca
    certify server -CA ca.crt -CAkey ca.key \
        -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE
    chmod 600 server.key
    echo 'hostssl all all 127.0.0.1/32 scram-sha-256' > data/pg_hba.conf
    # With asynchronous commits as the default, a crash shows whether the ledger overrides it.
    cat >> data/postgresql.conf <<SETTINGS
listen_addresses = '127.0.0.1'
port = $PORT
unix_socket_directories = ''
synchronous_commit = off
wal_writer_delay = 10s
ssl = on
ssl_cert_file = '$PWD/server.crt'
ssl_key_file = '$PWD/server.key'
SETTINGS
    ;;
start) "$BIN/pg_ctl" --pgdata data --log log --wait start < /dev/null > /dev/null 2>&1 || { cat log >&2; exit 1; } ;;
crash) "$BIN/pg_ctl" --pgdata data --mode immediate --wait stop ;;
sql)
    HOME=$PWD PGPASSWORD=$PASSWORD "$BIN/psql" --no-psqlrc --host 127.0.0.1 --port "$PORT" \
        --username runner --dbname postgres --command "$2"
    ;;
esac

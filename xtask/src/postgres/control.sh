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

# As PostgreSQL's manual signs one: with a common name and no extension, which makes it version 1.
sign() {
    name=$1
    shift
    {
        openssl req -new -newkey rsa:2048 -nodes -subj "/CN=localhost" -keyout "$name.key" -out "$name.csr" &&
            openssl x509 -req -in "$name.csr" -CAcreateserial -out "$name.crt" -days 2 "$@"
    } 2> openssl.log || { cat openssl.log >&2; exit 1; }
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
    certify localhost
    sign plain -CA ca.crt -CAkey ca.key
    sign expired -CA ca.crt -CAkey ca.key -days -1
    certify branch -CA ca.crt -CAkey ca.key
    sign chained -CA branch.crt -CAkey branch.key
    cat branch.crt >> chained.crt
    sign overreaching -CA server.crt -CAkey server.key
    cat server.crt >> overreaching.crt
    chmod 600 ./*.key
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
ssl_ca_file = '$PWD/ca.crt'
SETTINGS
    printf '"runner" "%s"\n' "$PASSWORD" > pooler.users
    cat > pooler.ini <<SETTINGS
[databases]
* = host=127.0.0.1 port=$PORT
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $POOLER_PORT
unix_socket_dir =
pool_mode = transaction
default_pool_size = 1
auth_type = scram-sha-256
auth_file = $PWD/pooler.users
server_tls_sslmode = require
logfile = $PWD/pooler.log
pidfile = $PWD/pooler.pid
SETTINGS
    ;;
start) "$BIN/pg_ctl" --pgdata data --log log --wait start < /dev/null > /dev/null 2>&1 || { cat log >&2; exit 1; } ;;
start-pooler) "$2" --daemon --quiet pooler.ini < /dev/null > /dev/null 2>&1 || { cat pooler.log >&2; exit 1; } ;;
stop-pooler) [ ! -e pooler.pid ] || kill "$(cat pooler.pid)" ;;
# Has the server show the certificate $2, over TLS up to version $3.
present)
    printf "ssl_cert_file = '%s'\nssl_key_file = '%s'\nssl_max_protocol_version = 'TLSv%s'\n" \
        "$PWD/$2.crt" "$PWD/$2.key" "$3" > data/postgresql.auto.conf
    "$BIN/pg_ctl" --pgdata data --log log --wait restart < /dev/null > /dev/null 2>&1 || { cat log >&2; exit 1; }
    ;;
crash) "$BIN/pg_ctl" --pgdata data --mode immediate --wait stop ;;
sql)
    HOME=$PWD PGPASSWORD=$PASSWORD "$BIN/psql" --no-psqlrc --host 127.0.0.1 --port "$PORT" \
        --username runner --dbname "${3:-postgres}" --command "$2"
    ;;
esac

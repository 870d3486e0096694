use super::{Database, control, server_file};
use crate::sandbox::{Finish, Sandbox};

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn tls_verifies_what_it_is_asked_to() {
    let (database, machine) = (Database::new(), Sandbox::new());
    let (ours, foreign) = (server_file("ca.crt"), server_file("other-ca.crt"));
    for (host, options, code) in [
        ("127.0.0.1", "sslmode=require".to_owned(), 0),
        ("localhost", format!("sslmode=verify-full&sslrootcert={ours}"), 0),
        ("127.0.0.1", format!("sslmode=verify-ca&sslrootcert={ours}"), 0),
        ("127.0.0.1", format!("sslmode=verify-full&sslrootcert={ours}"), 1),
        ("localhost", format!("sslmode=verify-ca&sslrootcert={foreign}"), 1),
        // The server takes no connection in the clear.
        ("127.0.0.1", "sslmode=disable".to_owned(), 1),
    ] {
        let url = format!("{}?{options}", database.0.replace("127.0.0.1", host));
        machine.command(&["runs"]).env("THROUGHLINE_LEDGER", url).finish().exits(code);
    }
}

/// psql is asked each time too, so the expected answers are known to be libpq's.
#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn a_certificate_is_accepted_where_psql_accepts_it() {
    let (database, machine) = (Database::new(), Sandbox::new());
    let under = |mode: &str, root: &str| {
        format!("sslmode={mode}&sslrootcert={}", server_file(&format!("{root}.crt")))
    };
    machine.write("client.key", fs_err::read(server_file("plain.key")).unwrap());
    machine.program("chmod").args(["600", "client.key"]).finish().success();
    let as_client = format!("sslcert={}&sslkey=client.key", server_file("plain.crt"));
    let cases = [
        ("plain", "127.0.0.1", "sslmode=prefer".to_owned(), true),
        ("plain", "127.0.0.1", "sslmode=require".to_owned(), true),
        ("plain", "127.0.0.1", as_client, true),
        ("plain", "localhost", under("verify-full", "ca"), true),
        ("plain", "127.0.0.1", under("verify-ca", "ca"), true),
        ("plain", "127.0.0.1", under("verify-full", "ca"), false),
        ("plain", "localhost", under("verify-ca", "other-ca"), false),
        ("localhost", "localhost", under("verify-full", "localhost"), true),
        ("localhost", "127.0.0.1", under("require", "localhost"), true),
        ("localhost", "127.0.0.1", under("verify-full", "localhost"), false),
        ("localhost", "localhost", under("verify-ca", "ca"), false),
        ("chained", "localhost", under("verify-full", "ca"), true),
        ("expired", "localhost", under("verify-ca", "ca"), false),
        ("overreaching", "localhost", under("verify-ca", "ca"), false),
    ];
    let mut wrong = Vec::new();
    for version in ["1.2", "1.3"] {
        for same_certificate in cases.chunk_by(|one, next| one.0 == next.0) {
            control(&["present", same_certificate[0].0, version]);
            for (certificate, host, options, is_accepted) in same_certificate {
                let url = format!("{}?{options}", database.0.replace("127.0.0.1", host));
                let ours = machine.command(&["runs"]).env("THROUGHLINE_LEDGER", &url).finish();
                let psql = machine.program("psql").args([&url, "--command", "SELECT 1"]).finish();
                if [&ours, &psql].iter().any(|it| (it.code == Some(0)) != *is_accepted) {
                    wrong.push(format!(
                        "{certificate} {version} {host} {options}: {ours:?} {psql:?}"
                    ));
                }
            }
        }
    }
    control(&["present", "server", "1.3"]);
    assert!(wrong.is_empty(), "{wrong:#?}");
}

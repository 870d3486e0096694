//! `{brief}` quotes the agent, so it must stay text.

use super::Jobs;
use crate::sandbox::{Finish, Outcome, Sandbox};

/// A job whose next brief would make the file `broke` if it were run.
fn with_hostile_brief() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("note", "it's `touch broke` $(touch broke)");
    sandbox.write("agent.sh", r#"printf '%s\n' "$@""#);
    sandbox.job(&[], r#"throughline checkpoint "$(cat note)""#).finish().success();
    sandbox
}

fn run(sandbox: &Sandbox, command: &[&str]) -> Outcome {
    sandbox.run(&[&["run", "--job", "nightly", "--"], command].concat())
}

#[test]
fn it_is_refused_where_it_would_be_read_as_code() {
    let sandbox = with_hostile_brief();
    let commands: &[&[&str]] = &[
        &["flock", "lock", "-c", r#"echo "{brief}""#],
        &["flock", "lock", "--command", "{brief}"],
        &["script", "-qec", "echo {brief}", "/dev/null"],
        &["script", "--command=echo {brief}", "/dev/null"],
        &["script", "-cecho {brief}", "/dev/null"],
        &["flock", "claude", "-c", "echo {brief}"],
        &["watch", "echo", "{brief}"],
        &["python3.12", "-c", "print('{brief}')"],
        &["perl", "-e", "{brief}"],
        &["env", "-S", "echo {brief}"],
        &["some-runner", "-c", "echo {brief}"],
        &["some-runner", r#"agent --prompt "{brief}""#],
        &["sh", "-c", r#"eval "echo $1""#, "sh", "{brief}"],
        &["sh", "-c", r#"exec "$@""#, "sh", "sh", "-c", "echo {brief}"],
    ];
    for command in commands {
        run(&sandbox, command).exits(1).says("could be run as code");
    }
    for script in [
        r#"eval "echo {brief}""#,
        "true && command eval echo {brief}",
        r#"sh -c "echo {brief}""#,
        r#"timeout 9 /bin/bash -lc 'echo "{brief}"'"#,
        r#"flock lock -c "echo {brief}""#,
        r#"text={brief}; eval "echo $text""#,
        r#"echo "echo {brief}" | sh"#,
        "source <(echo echo {brief})",
        "echo echo {brief} | . /dev/stdin",
        r#"echo "echo {brief}" | bash -s > log"#,
        "sh <<END\necho {brief}\nEND",
        r#"echo "$(sh -c 'echo {brief}')""#,
        "echo `eval echo {brief}`",
        r#"trap "echo {brief}" EXIT"#,
        r#"eval "$(echo echo {brief})""#,
        "eval $(echo echo {brief})",
    ] {
        let outcome = sandbox.job(&[], script).finish();
        assert!(outcome.stderr.contains("could be run as code"), "{script}: {outcome:?}");
    }
    assert!(!sandbox.project.join("broke").exists());
}

#[test]
fn it_is_text_everywhere_else() {
    let commands: &[&[&str]] = &[
        &["flock", "lock", "sh", "-c", r#"echo "{brief}""#],
        &["timeout", "60", "sh", "agent.sh", "--prompt=Watch the script, and eval it. {brief}"],
        &["sh", "-c", r#"sh agent.sh "{brief} Watch the script at sh -c." | cat"#],
        &["sh", "-c", r#"sh agent.sh "$1""#, "sh", "{brief}"],
        &["sh", "-c", r#"eval "$(echo true)"; sh agent.sh "Today is $(date). {brief}""#],
        &["sh", "-c", "cat <<END\n{brief}\nEND"],
        &["bash", "-c", "echo -e {brief}"],
    ];
    for command in commands {
        let sandbox = with_hostile_brief();
        run(&sandbox, command).success().says("`touch broke` $(touch broke)");
        assert!(!sandbox.project.join("broke").exists(), "{command:?}");
    }
}

//! Where tentative rules are delivered, and what the user is told when a rule ends.

use serde_json::{Value, json};

use super::*;

const GUESS: &str = "packages get installed with npm";
const TASK: &str = "install the npm packages";

fn typed(sandbox: &Sandbox, session: &str, text: &str) -> Value {
    answer(sandbox, "claude-code", &prompt(sandbox, session, text))
}

fn with_a_guess() -> Sandbox {
    let sandbox = Sandbox::new();
    typed(&sandbox, "s0", GUESS);
    assert_eq!(sandbox.rule_with(GUESS)["firm"], json!(false));
    sandbox
}

#[test]
fn a_guess_reaches_a_few_conversations_that_it_bears_on() {
    let sandbox = with_a_guess();
    assert_eq!(brief(&typed(&sandbox, "s1", "fix the typo")), "");
    let comes = |session| brief(&typed(&sandbox, session, TASK)).contains(GUESS);
    assert!(comes("s2"));
    ["s3", "s4"].into_iter().for_each(|session| _ = comes(session));
    assert!(!comes("s5"));
}

#[test]
fn no_guess_reaches_a_headless_run() {
    let sandbox = with_a_guess();
    let mut headless = sandbox.command(&["hook", "claude-code"]);
    headless.env("CLAUDE_CODE_SESSION_ATTENDED", "0");
    assert_eq!(brief(&answer_of(&mut headless, &prompt(&sandbox, "s1", TASK))), "");
}

#[test]
fn a_setting_turns_guessing_off() {
    let sandbox = with_a_guess();
    sandbox.write(
        sandbox.home.join(".config/throughline/throughline.toml"),
        "[rules]\nguess = false\n",
    );
    assert_eq!(brief(&typed(&sandbox, "s1", TASK)), "");
    assert_eq!(brief(&typed(&sandbox, "s1", "fixtures go in test/data")), "");
    assert_eq!(rule_texts(&sandbox), [GUESS]);
}

#[test]
fn the_user_is_told_when_a_guess_ends() {
    let sandbox = with_a_guess();
    let answer = typed(&sandbox, "s1", "packages get installed with pnpm now");
    assert!(answer["systemMessage"].as_str().unwrap().contains(&format!("replaced \"{GUESS}\"")));
}

#[test]
fn scratch_that_takes_back_only_the_turn_before() {
    let sandbox = Sandbox::new();
    for text in ["Never force-push.", "fix the header", "scratch that", RULE, "scratch that"] {
        typed(&sandbox, "s1", text);
    }
    assert_eq!(rule_texts(&sandbox), ["Never force-push."]);
}

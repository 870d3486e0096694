//! Hooks, the proxy, handoffs and the library hear and brief alike.

use throughline_base::Origin;
use throughline_base::text::quotable;
use throughline_engine::context::{Source, shorten};
use throughline_engine::rulebook::Notices;
use throughline_engine::session::{Prompt, Query, Session, recall};

use super::*;

const STATED: [&str; 4] = [
    "remember: always use npm",
    "From now on, use pnpm instead of npm.",
    "remember: never force-push",
    "keep the changelog entries short",
];
const TASK: &str = "Add a date library and push the branch.";

fn typed(text: &str) -> Prompt<'_> {
    Prompt { id: None, origin: Origin::Typed, text }
}

fn attended_machine() -> Machine {
    let mut machine = Machine::new();
    machine.environment.attended = true;
    machine
}

/// The stored rules that a text quotes as holding.
fn quoted(project: &Project, text: &str) -> Vec<String> {
    let rules = Rulebook::new(project).rules().unwrap().into_iter();
    let holding = rules.filter(|rule| rule.ended.is_none()).map(|rule| rule.text);
    holding.filter(|words| text.contains(&quotable(words))).collect()
}

#[test]
fn every_front_end_learns_the_same_rules_and_keeps_their_notices_for_the_user() {
    let learned = |say: &dyn Fn(&Machine)| {
        let machine = attended_machine();
        say(&machine);
        let project = machine.project();
        let rules = Rulebook::new(&project).rules().unwrap().into_iter();
        let notices = Notices::new(&project).take().unwrap().into_iter();
        (
            Vec::from_iter(rules.map(|rule| (rule.text, rule.status, rule.firm))),
            Vec::from_iter(notices.map(|notice| notice.message)),
        )
    };
    let by_hook = learned(&|machine| {
        for text in STATED {
            Session::new(&machine.project(), "hook").answer(&typed(text)).unwrap();
        }
    });
    let by_library = learned(&|machine| {
        for text in STATED {
            Session::new(&machine.project(), "library").hear(&typed(text)).unwrap();
        }
    });
    let by_proxy = learned(&|machine| {
        let (gateway, mut client) = (machine.gateway_for_project(), Client::new(STATED[0]));
        assert_eq!(client.send(&gateway).report().notices.len(), 1);
        for text in &STATED[1..] {
            client.say(text).send(&gateway);
        }
    });
    assert!(
        by_hook.1.contains(&"remembered \"never force-push\": blocks force-pushing".to_owned()),
        "{by_hook:?}"
    );
    assert_eq!(by_library, by_hook);
    assert_eq!(by_proxy, by_hook);
}

#[test]
fn every_front_end_briefs_with_the_same_rules() {
    let machine = attended_machine();
    let project = machine.project();
    let guesses = ["keep functions small", "avoid magic numbers", "prefer early returns"];
    let questions = (0..150).map(|number| format!("why does test {number} fail?"));
    let chatter = guesses.map(str::to_owned).into_iter().chain(questions);
    for text in STATED.map(str::to_owned).into_iter().chain(chatter) {
        Session::new(&project, "earlier").hear(&typed(&text)).unwrap();
    }

    let query = Query { task: TASK.to_owned(), ..Query::default() };
    let by_library = quoted(&project, &recall(&project, &query).unwrap().text);
    assert!(by_library.iter().any(|rule| rule.contains("pnpm")), "{by_library:?}");

    let by_hook = Session::new(&project, "hook").answer(&typed(TASK)).unwrap().brief.unwrap();
    assert_eq!(quoted(&project, &by_hook), by_library);

    let mut client = Client::new(TASK);
    assert_eq!(quoted(&project, &client.send(&machine.gateway_for_project()).body), by_library);

    for _ in 0..12 {
        client.work();
    }
    let source = Source::of_json(&Value::from(client.messages).to_string()).unwrap();
    let handoff = shorten(&project, &source, Some(WINDOW));
    assert_eq!(quoted(&project, &handoff.unwrap().text.unwrap()), by_library);
}

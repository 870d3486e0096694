//! Whether a negation forbids, or only tells how things are.

use super::Kind;
use super::phrase::Role::*;
use super::phrase::{Phrase, Word};

/// A negation forbids only if it is said to the agent, or of the act itself.
pub(super) fn negated<'a>(
    subject: &[Word<'a>],
    negation: &Word,
    rest: &[Word<'a>],
    kind: Kind,
) -> Option<Vec<Word<'a>>> {
    // "Don't ask before pushing" and "it is not banned" forbid nothing.
    if rest.iter().any(|word| word.is_cue() && word.role != Closing || word.name == "alone") {
        return None;
    }
    let is_rule = kind == Kind::Rule;
    let is_wish = !subject.has_content() && rest.iter().take(2).any(|it| it.name == "want");
    let subject = if subject.has(Widening) || is_wish { &[] } else { subject };
    let has_subject = subject.has_content()
        || subject.has(Subject)
        || subject.has(Pronoun)
        || subject.names("is");
    // "Never creates" and "never ran" tell what something does or did.
    let is_report = rest.first().is_some_and(|it| {
        it.name == "is"
            || (negation.name == "never"
                && it.role == Verb
                && (it.has_s() || (it.is_past() && !is_rule)))
    });
    let offers_names = rest.iter().any(|word| word.is_literal() || word.is_library());
    let is_known = |it: &Word| it.names_files() || it.is_owner() || it.is_resource();
    let is_known = subject.iter().any(is_known) || !subject.iter().any(Word::is_telling);
    let is_about_work = subject.has_literal()
        || subject.has(Pronoun)
        || subject.names("you")
        || ((rest.names("be") || rest.does("publish")) && is_known);
    let is_passive = rest.first().is_some_and(|it| it.role == Verb && it.is_past());
    let is_done_by_code = |it: &Word| it.is_order() && (it.name == "import" || it.name == "use");
    match negation.role {
        _ if is_rule && (subject.has(Narrowing) || subject.has(Until)) => None,
        Not | Instead if !is_rule => None,
        Not if is_passive && subject.names("is") => Some([subject, rest].concat()),
        Not if !has_subject
            && rest.first().is_none_or(|it| it.role == In && rest.has_content()) =>
        {
            None
        }
        Not if !rest.has_content() && has_subject => {
            (!subject.has(Subject)).then(|| subject.to_vec())
        }
        Not | Instead if !offers_names && (negation.role == Instead || rest.has_content()) => None,
        Ban if is_report => None,
        // Before an article, this "to" is a direction.
        Ban if negation.text == "not to" && rest.first().is_some_and(|it| it.name == "the") => None,
        // What some files must not do is not to be written in them.
        Modal
            if is_rule
                && rest.first().is_some_and(is_done_by_code)
                && subject.iter().any(Word::names_files) =>
        {
            let files = Vec::from_iter(subject.iter().filter(|it| it.names_files()).cloned());
            Some([rest, &[Word::of(In, "in")], &files].concat())
        }
        Modal => (is_rule || is_about_work).then(|| [subject, rest].concat()),
        _ if !has_subject => Some(rest.to_vec()),
        // A place may stand before the order that holds in it.
        Ban if is_rule && subject[0].role == In && !subject.has(Verb) => {
            Some([rest, subject].concat())
        }
        No if negation.name == "nothing"
            && !rest.has_content()
            && matches!(subject, [verb] if verb.is_order()) =>
        {
            Some([subject, rest].concat())
        }
        _ => (is_rule && !rest.has_content() && !subject.has(Subject)).then(|| subject.to_vec()),
    }
}

//! The part that a word plays in its sentence, as far as the small words around it tell.

use throughline_language::list::grammar;
use throughline_language::{Cue, Pause, Shape, Word, is_hangul};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A subject, a verb or its object.
    Plain,
    /// "with *Vite*", "by *phone*"
    Means,
    /// "in *docs/*", "to *Helen*"
    Place,
    /// "as *JSON*", "are *green*"
    Kind,
    /// "before *a release*", "every *function*"
    Occasion,
    /// "until *the audit* is over"
    Awaited,
}

impl Role {
    /// Whether a word in this role may be one choice out of several.
    pub(crate) fn is_a_choice(self) -> bool {
        matches!(self, Self::Means | Self::Place | Self::Kind)
    }
}

const MARKERS: [(Cue, Role); 5] = [
    (Cue::Awaits, Role::Awaited),
    (Cue::Occasion, Role::Occasion),
    (Cue::Means, Role::Means),
    (Cue::Place, Role::Place),
    (Cue::Copula, Role::Kind),
];

/// The role of each word.
pub(super) fn roles(text: &str, words: &[Word]) -> Vec<Role> {
    let mut current = Role::Plain;
    let mut roles = Vec::with_capacity(words.len());
    for word in words {
        let marked = MARKERS.iter().find(|(cue, _)| word.has(*cue)).map(|(_, role)| *role);
        let is_participle = || !word.is_name() && text[word.span.clone()].ends_with("ed");
        current = match (if word.pause == Pause::None { current } else { Role::Plain }, marked) {
            (Role::Awaited, _) => Role::Awaited,
            (_, Some(role)) => role,
            (Role::Kind, None) if is_participle() => Role::Plain,
            _ if word.has(Cue::Joins) || word.has(Cue::Obliges) => Role::Plain,
            (role, None) => role,
        };
        roles.push(current);
    }
    if !text.is_ascii() {
        read_particles(text, words, &mut roles);
    }
    if roles.contains(&Role::Awaited) {
        confine_to_the_event(words, &mut roles);
    }
    roles
}

/// What comes round again and again, as in "don't merge until the review is done", is an occasion.
fn confine_to_the_event(words: &[Word], roles: &mut [Role]) {
    let mut marked = words.iter().zip(&*roles);
    let recurs = marked.any(|(word, role)| *role == Role::Awaited && word.has(Cue::Routine));
    for (word, role) in words.iter().zip(roles).filter(|(_, role)| **role == Role::Awaited) {
        if recurs || word.has(Cue::Tenure) {
            *role = Role::Occasion;
        }
    }
}

/// Korean marks a role after the word, and what is awaited after the whole clause.
fn read_particles(text: &str, words: &[Word], roles: &mut [Role]) {
    let mut clause = 0;
    for (index, word) in words.iter().enumerate() {
        if word.pause != Pause::None {
            clause = index;
        }
        let after = &text[word.span.end..];
        let particle = after.split(|c| !is_hangul(c)).next().unwrap_or_default();
        let is_awaited =
            grammar::AWAITED.has(&text[word.span.start..word.span.end + particle.len()]);
        if is_awaited && word.shape != Shape::Part {
            roles[clause..index].fill(Role::Awaited);
        } else if grammar::MEANS.has(particle) {
            roles[index] = Role::Means;
        } else if grammar::PLACE.has(particle) {
            roles[index] = Role::Place;
        } else if grammar::OCCASION.has(particle) {
            roles[index] = Role::Occasion;
        }
    }
}

//! Cues that no list of phrases can give, since they depend on the words around them.

use throughline_language::list::grammar;
use throughline_language::{Cue, Cues, Pause, Shape, Word, is_hangul, key, lexicon};

/// What a denial just before a word takes from it: "don't *drop the* rule", "it is not *lifted*".
const DENIABLE: [Cue; 6] =
    [Cue::Retracts, Cue::Revokes, Cue::Permit, Cue::Returns, Cue::DropsPrevious, Cue::Concludes];

pub(super) fn complete(text: &str, words: &mut [Word]) {
    let mut speaks_of_a_rule = false;
    for index in 0..words.len() {
        if let Some(entry) = parted_phrase(text, words, index) {
            words[index].entry = entry;
        }
        if index > 0 && opens_a_consequence(&words[index - 1], &words[index]) {
            words[index].pause = words[index].pause.max(Pause::Comma);
        }
        excuse_the_denied(text, &mut words[..=index]);
        let word = &words[index];
        speaks_of_a_rule = word.has(Cue::Norms) || (speaks_of_a_rule && word.pause == Pause::None);
        let spelled = |word: &Word| &text[word.span.clone()];
        let next = words.get(index + 1).filter(|next| next.pause == Pause::None);
        let is_denied = || {
            DENIABLE.into_iter().any(|cue| word.has(cue))
                && before_adverbs(words, index).is_some_and(|before| words[before].has(Cue::Denies))
        };
        let cues = word.entry.cues;
        words[index].entry.cues = if is_denied() {
            Cues::NONE.with(Cue::Hedge)
        } else if word.has(Cue::DropsPrevious) && is_progressive(spelled(word)) {
            // Phrases are found by their stems, so "is replacing" passes for "is replaced".
            Cues::NONE.with(Cue::DropsNext)
        } else if word.has(Cue::DropsNext) && is_told_of_another(text, words, index) {
            Cues::NONE
        } else if word.has(Cue::DropsPrevious) && speaks_of_a_rule {
            cues.with(Cue::Retracts)
        } else if word.has(Cue::Stops) && next.is_none() && index > 0 {
            cues.with(Cue::Revokes).with(Cue::Pronoun)
        } else if word.has(Cue::Starts)
            && next.is_some_and(|next| next.has(Cue::Pronoun) || spelled(next).ends_with("ing"))
        {
            cues.with(Cue::Resumes)
        } else if word.has(Cue::Negation) && gives_up_a_practice(text, &words[index..]) {
            cues.with(Cue::Excuses).with(Cue::Relents)
        } else if word.has(Cue::Banned) && is_lifted(words, index) {
            Cues::NONE.with(Cue::Retracts)
        } else {
            cues
        };
    }
}

/// "안 물어보고 해도 돼" allows that something is not done, and forbids nothing.
fn excuse_the_denied(text: &str, words: &mut [Word]) {
    let [earlier @ .., last] = words else { return };
    let is_concessive = || {
        let before = text[..last.span.end].trim_end_matches(is_hangul).trim_end();
        grammar::CONCESSIVE.strip_suffix(before).is_some()
    };
    if !last.has(Cue::Permit) || !is_concessive() {
        return;
    }
    let clause = earlier.iter().rposition(|word| word.pause != Pause::None).unwrap_or(0);
    let verbs = earlier[clause..].iter_mut().rev().filter(|word| word.shape != Shape::Part).take(4);
    for denial in verbs.filter(|word| word.has(Cue::Denies) || word.has(Cue::Banned)) {
        denial.entry.cues = Cues::NONE.with(Cue::Excuses).with(Cue::Relents);
    }
}

/// "Don't add them any more" and "we don't want them any more", but not "it doesn't work any more".
fn gives_up_a_practice(text: &str, words: &[Word]) -> bool {
    const MOST_WORDS: usize = 12;
    let clause = words[1..].iter().take(MOST_WORDS).take_while(|word| word.pause == Pause::None);
    let spelled = |word: &Word| &text[word.span.clone()];
    let is_wish =
        || clause.clone().take(3).any(|word| grammar::WANTING.has_in_any_case(spelled(word)));
    let is_order = || {
        words[0].pause != Pause::None
            && words[0].has(Cue::Denies)
            && words[1..].iter().take(2).any(|word| word.has(Cue::Pronoun))
    };
    clause.clone().any(|word| word.has(Cue::Revokes) && grammar::ANY_MORE.is_inside(spelled(word)))
        && (is_order() || is_wish())
}

/// In "bosses drop gold" and "patients can cancel", the speaker gives up nothing.
fn is_told_of_another(text: &str, words: &[Word], verb: usize) -> bool {
    let spelled = &text[words[verb].span.clone()];
    let mut earlier = (0..verb).rev().take_while(|&at| words[at + 1].pause == Pause::None).take(2);
    let has_subject = earlier.any(|at| {
        let word = &words[at];
        word.weight() >= 1.0 && !word.is_name() && text[word.span.clone()].ends_with('s')
    });
    has_subject
        && !spelled.contains(' ')
        && grammar::INFLECTIONS.strip_suffix(spelled).is_none()
        && !words[verb - 1].has(Cue::Joins)
}

/// "No longer banned", "금지 해제".
fn is_lifted(words: &[Word], ban: usize) -> bool {
    let is_denied = |word: &Word| word.has(Cue::Denies) || word.has(Cue::Revokes);
    let next = words.get(ban + 1).filter(|next| next.pause == Pause::None);
    words[ban].has(Cue::Norms)
        && (before_adverbs(words, ban).is_some_and(|before| is_denied(&words[before]))
            || next.is_some_and(|next| next.entry.cues.release()))
}

/// People leave out the comma in "CI does that so you needn't", and mean none in "it is so slow".
fn opens_a_consequence(previous: &Word, word: &Word) -> bool {
    word.has(Cue::Hence) && !previous.has(Cue::Copula)
}

/// The phrase that the word at `index` makes with a verb that is set apart or cut short: "is
/// officially dead", "Sentry's gone".
fn parted_phrase(text: &str, words: &[Word], index: usize) -> Option<lexicon::Entry> {
    let (word, before) = (&words[index], before_adverbs(words, index)?);
    let verb = if words[before].has(Cue::Copula) && before + 1 < index {
        words[before].entry.stem
    } else if is_contracted(&text[words[before].span.clone()]) {
        key::stem("is")
    } else {
        return None;
    };
    let entry = lexicon::entry(key::chain(verb, word.entry.stem))?;
    let is_last = words.get(index + 1).is_none_or(|next| next.pause != Pause::None);
    // A word that names a topic is a noun here, though it could end a verb phrase.
    let is_noun =
        before + 1 == index && !word.entry.topics.is_empty() && entry.cues.has(Cue::DropsPrevious);
    (entry.cues != Cues::NONE && !is_noun && (is_last || !entry.cues.has(Cue::Final)))
        .then_some(*entry)
}

fn is_progressive(phrase: &str) -> bool {
    phrase.ends_with("ing") && phrase.split(' ').count() == 2
}

fn is_contracted(word: &str) -> bool {
    word.ends_with("'s") || word.ends_with("’s")
}

/// The word of its clause that comes before the one at `index`, adverbs aside.
fn before_adverbs(words: &[Word], index: usize) -> Option<usize> {
    let earlier = (0..index).rev().take_while(|&before| words[before + 1].pause == Pause::None);
    earlier.take(3).find(|&before| !words[before].has(Cue::Adverb))
}

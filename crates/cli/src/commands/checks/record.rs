//! How a rule's record reads in a terminal.

use throughline_base::text::{counted, one_line};
use throughline_engine::guard::{Outcome, PromotionVerdict, RuleRecord};
use throughline_engine::local_minute;

/// The record as the labelled lines of `rule show`.
pub(crate) fn record_fields(record: &RuleRecord) -> Vec<(&'static str, String)> {
    let mut fields =
        Vec::from_iter(record.waived_until.map(|until| ("waived until", local_minute(until))));
    let summary =
        |times, last| format!("{}, last on {}", counted(times, "time"), local_minute(last));
    for tally in &record.outcomes {
        let label = match tally.outcome {
            Outcome::Delivered => "delivered",
            Outcome::Followed => "followed",
            Outcome::Blocked => "blocked",
            Outcome::Broken => "broken",
            Outcome::Waived => "waived",
        };
        let detail = tally.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
        fields.push((label, summary(tally.times as usize, tally.last) + &detail));
    }
    fields.extend(
        record.corrected.last().map(|last| ("said again", summary(record.corrected.len(), *last))),
    );
    if let Some(since) = &record.promotion {
        let files: Vec<_> =
            since.promotion.files.iter().map(|file| file.to_string_lossy()).collect();
        let verdict = match since.verdict {
            PromotionVerdict::Followed => "followed",
            PromotionVerdict::Broken => "broken",
            PromotionVerdict::NotExercised => "not exercised",
            PromotionVerdict::NotCorrected => "not corrected",
        };
        fields.push((
            "promoted",
            format!(
                "{} to {}; {verdict} since",
                local_minute(since.promotion.at),
                files.join(", ")
            ),
        ));
    }
    fields.into_iter().map(|(label, value)| (label, one_line(&value))).collect()
}

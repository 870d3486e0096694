#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

mod dropped;
mod forget;
mod log;
mod released;
mod turns;

use jiff::Timestamp;
use throughline_base::Origin;
use throughline_rules::Turn;
use throughline_store::transfer::{FORMAT, Staging};
use throughline_store::{ProjectId, Store};

fn project() -> ProjectId {
    "shop".to_owned().into()
}

fn on_day(day: i64) -> Timestamp {
    Timestamp::from_second(day * 86_400).unwrap()
}

fn typed(id: &str, day: i64, text: &str) -> Turn {
    Turn {
        id: id.to_owned(),
        session: "chat".to_owned(),
        at: on_day(day),
        origin: Origin::Typed,
        text: text.to_owned(),
        branch: None,
        job: None,
        touched: Vec::new(),
    }
}

fn copy(from: &Store, into: &Store) {
    let staging = Staging::new(FORMAT).unwrap();
    from.export(&Default::default(), &mut |table, row| staging.add(table, &row)).unwrap();
    into.import(staging, &Default::default()).unwrap();
}

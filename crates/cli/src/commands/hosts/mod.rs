mod deadline;
pub(super) mod doctor;
pub(super) mod hook;
pub(super) mod init;
mod plan;
pub(super) mod uninstall;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use throughline_engine::setup::Reach;
use throughline_hosts::Host;

pub(crate) use hook::run_if_hook;

fn host_parser() -> impl TypedValueParser<Value = Host> {
    PossibleValuesParser::new(Host::ALL.map(Host::name)).try_map(|name| name.parse::<Host>())
}

/// Each host once, in the usual order.
fn in_order(hosts: &[Host]) -> Vec<Host> {
    Host::ALL.into_iter().filter(|host| hosts.contains(host)).collect()
}

fn reach(is_team: bool, is_user: bool) -> Reach {
    match (is_team, is_user) {
        (true, _) => Reach::Team,
        (_, true) => Reach::User,
        _ => Reach::Project,
    }
}

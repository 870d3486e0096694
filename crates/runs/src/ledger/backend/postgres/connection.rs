//! One blocking connection, on which nothing waits for ever.
//!
//! The `postgres` crate is this same wrapper without the time limit, and hangs on a server that
//! has stopped answering.

use std::time::Duration;

use anyhow::Result;
use tokio::runtime::{self, Runtime};
use tokio_postgres::Client;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};

use super::Address;
use crate::ledger::sql::{Row, Value};

const STATEMENT_TIMEOUT: Duration = Duration::from_secs(20);

/// Marks an error after which a new connection may well succeed.
#[derive(Debug, thiserror::Error)]
pub(super) enum Passing {
    #[error("no answer within {} seconds", .0.as_secs())]
    Silence(Duration),
    #[error(transparent)]
    Network(tokio_postgres::Error),
    /// The server is there, but is full, is starting or stopping, or gave up the transaction.
    #[error(transparent)]
    Server(tokio_postgres::Error),
}

pub(super) struct Connection {
    client: Client,
    runtime: Runtime,
}

impl Connection {
    pub(super) fn open(address: &Address, application_name: &str) -> Result<Self> {
        let mut config = address.config.clone();
        config.application_name(application_name);
        let per_host = address.connect_timeout();
        config.connect_timeout(per_host);
        let hosts = u32::try_from(config.get_hosts().len().max(1))?;

        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        match wait(
            &runtime,
            per_host.saturating_mul(hosts),
            config.connect(address.tls.connector()?),
        ) {
            Ok((client, driver)) => {
                runtime.spawn(driver);
                Ok(Self { client, runtime })
            }
            Err(error) => {
                // Dropping it would wait for a name lookup that may be the very thing that hangs.
                runtime.shutdown_background();
                Err(error)
            }
        }
    }

    pub(super) fn batch(&self, sql: &str) -> Result<()> {
        wait(&self.runtime, STATEMENT_TIMEOUT, self.client.batch_execute(sql))
    }

    // Typed statements take one round trip and leave nothing prepared, which suits poolers.
    pub(super) fn query(&self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>> {
        let rows = wait(
            &self.runtime,
            STATEMENT_TIMEOUT,
            self.client.query_typed(sql, &typed(parameters)),
        )?;
        rows.iter().map(read_row).collect()
    }

    pub(super) fn execute(&self, sql: &str, parameters: &[Value]) -> Result<u64> {
        wait(&self.runtime, STATEMENT_TIMEOUT, self.client.execute_typed(sql, &typed(parameters)))
    }
}

fn wait<T>(
    runtime: &Runtime,
    limit: Duration,
    call: impl Future<Output = Result<T, tokio_postgres::Error>>,
) -> Result<T> {
    let answer = runtime.block_on(async { tokio::time::timeout(limit, call).await });
    answer.map_err(|_| Passing::Silence(limit))?.map_err(classify)
}

fn classify(error: tokio_postgres::Error) -> anyhow::Error {
    // The classes are connection exception, transaction rollback and operator intervention.
    const PASSING_CLASSES: [&str; 3] = ["08", "40", "57"];
    const PASSING_STATES: [SqlState; 3] = [
        SqlState::TOO_MANY_CONNECTIONS,
        SqlState::IDLE_IN_TRANSACTION_SESSION_TIMEOUT,
        // A former primary, after a failover.
        SqlState::READ_ONLY_SQL_TRANSACTION,
    ];
    let is_io = std::error::Error::source(&error).is_some_and(|cause| cause.is::<std::io::Error>());
    match error.code() {
        Some(state)
            if PASSING_STATES.contains(state)
                || PASSING_CLASSES.iter().any(|class| state.code().starts_with(class)) =>
        {
            Passing::Server(error).into()
        }
        None if is_io || error.is_closed() => Passing::Network(error).into(),
        _ => error.into(),
    }
}

fn typed(parameters: &[Value]) -> Vec<(&(dyn ToSql + Sync), Type)> {
    parameters
        .iter()
        .map(|value| -> (&(dyn ToSql + Sync), Type) {
            match value {
                Value::Integer(number) => (number, Type::INT8),
                Value::Text(text) => (text, Type::TEXT),
            }
        })
        .collect()
}

fn read_row(row: &tokio_postgres::Row) -> Result<Row> {
    let values = row.columns().iter().enumerate().map(|(index, column)| match *column.type_() {
        Type::INT8 => row.try_get(index).map(Value::Integer),
        _ => row.try_get(index).map(Value::Text),
    });
    Ok(Row::new(values.collect::<Result<_, _>>()?))
}

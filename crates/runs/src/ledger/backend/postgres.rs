//! The shared ledger. A process is present while its lease, on the database's clock, has not run out.

mod address;
mod certificate;
mod connection;
mod schema;
mod tls;

use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use throughline_base::Digest;

pub use self::address::Address;
use self::connection::{Connection, Passing};
use super::{Access, Backend, Presence, Transaction, Work};
use crate::ledger::sql::{Row, Value, values};
use crate::ledger::{Id, Lapsed, Tenure};
use crate::lock;

const RETRY_PAUSE: Duration = Duration::from_millis(200);

/// Opens every transaction. All is `LOCAL`, so that it holds behind a pooler.
///
/// The timeout frees the locks of a runner that froze in mid-transaction. A commit must be on
/// disk when it is acknowledged, whatever the server's default.
const SETTINGS: &str = "SET LOCAL search_path = throughline; \
    SET LOCAL idle_in_transaction_session_timeout = '10s'; \
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'";

const EXPIRY: &str = "clock_timestamp() + $2 * interval '1 millisecond'";

/// A session that is this process's own got its name at start-up. One that a pooler lends is given
/// the name afterwards, or not at all.
const NOTE_POOLER: &str = "INSERT INTO pooled_holders SELECT $1 WHERE NOT EXISTS \
    (SELECT FROM pg_settings WHERE name = 'application_name' AND source = 'client' AND starts_with(setting, $1)) \
    ON CONFLICT DO NOTHING";

struct Postgres {
    address: Address,
    holder: Id,
    /// Threads take turns, so that a runner uses one connection.
    connection: Mutex<Option<Connection>>,
    lease: OnceLock<Duration>,
    renewed_at: Mutex<Instant>,
}

pub(crate) fn open(address: &Address, holder: &Id) -> Result<Arc<dyn Backend>> {
    let postgres = Postgres {
        address: address.clone(),
        holder: holder.clone(),
        connection: Mutex::default(),
        lease: OnceLock::new(),
        renewed_at: Mutex::new(Instant::now()),
    };
    postgres.migrate()?;
    Ok(Arc::new(postgres))
}

impl Postgres {
    /// Runs a transaction, again and again while the trouble may pass and the lease may hold.
    fn in_transaction(
        &self,
        access: Access<'_>,
        work: &mut dyn FnMut(&mut Session<'_>) -> Result<()>,
    ) -> Result<()> {
        let started = Instant::now();
        let mut is_first_try = true;
        loop {
            let Err(error) = self.try_transaction(access, work) else { return Ok(()) };
            if !self.is_worth_retrying(&error, started.elapsed(), is_first_try) {
                return Err(self.explain(error));
            }
            if !is_first_try {
                thread::sleep(RETRY_PAUSE);
            }
            is_first_try = false;
        }
    }

    fn is_worth_retrying(
        &self,
        error: &anyhow::Error,
        spent: Duration,
        is_first_try: bool,
    ) -> bool {
        match (error.downcast_ref::<Passing>(), self.lease.get()) {
            (None, _) => false,
            // The first failure may only mean that an idle connection was closed.
            (Some(_), Some(lease)) => is_first_try || spent.max(self.since_renewal()) < *lease,
            (Some(Passing::Network(_)), None) => is_first_try,
            (Some(Passing::Server(_) | Passing::Silence(_)), None) => {
                spent < self.address.connect_timeout()
            }
        }
    }

    fn try_transaction(
        &self,
        access: Access<'_>,
        work: &mut dyn FnMut(&mut Session<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut kept = lock(&self.connection);
        // On any failure the connection is dropped, which also rolls the transaction back.
        let connection = match kept.take() {
            Some(connection) => connection,
            None => Connection::open(&self.address, &self.application_name())?,
        };
        connection.batch(&begin(access))?;
        let result = work(&mut Session {
            connection: &connection,
            is_writing: !matches!(access, Access::Read),
        });
        match &result {
            Ok(()) => connection.batch("COMMIT")?,
            // Staying connected tells others that this runner's command may still be running.
            Err(error) if error.is::<Lapsed>() => connection.batch("ROLLBACK")?,
            Err(_) => return result,
        }
        *kept = Some(connection);
        result
    }

    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        if error.is::<Lapsed>() {
            error
        } else {
            error.context(format!("cannot use the shared ledger at {}", self.address))
        }
    }

    /// Starts with the holder's id, by which others can see that this process is still connected.
    fn application_name(&self) -> String {
        format!(
            "{} {}",
            self.holder,
            self.address.config.get_application_name().unwrap_or("throughline")
        )
    }

    fn since_renewal(&self) -> Duration {
        lock(&self.renewed_at).elapsed()
    }

    /// Runs a statement that sets this holder's lease to [`EXPIRY`].
    fn extend_lease(&self, sql: &str, lease: Duration) -> Result<()> {
        let parameters = values![self.holder, i64::try_from(lease.as_millis())?];
        self.in_transaction(self.lease_access(), &mut |session| match session
            .execute(sql, &parameters)?
        {
            0 => bail!(Lapsed),
            _ => Ok(()),
        })?;
        *lock(&self.renewed_at) = Instant::now();
        Ok(())
    }

    /// A lease belongs to no project, so it locks a name that nobody else uses.
    fn lease_access(&self) -> Access<'_> {
        Access::WriteProject { project: self.holder.as_str() }
    }
}

impl Backend for Postgres {
    fn transact(&self, access: Access<'_>, work: &mut Work<'_>) -> Result<()> {
        self.in_transaction(access, &mut |session| work(session))
    }

    fn hold(&self, lease: Duration) -> Result<Tenure> {
        let sql = format!(
            "WITH forgotten AS (DELETE FROM leases WHERE holder IN \
                 (SELECT holder FROM leases WHERE expires_at < now() - interval '1 day' FOR UPDATE SKIP LOCKED)) \
             INSERT INTO leases VALUES ($1, {EXPIRY}) ON CONFLICT (holder) DO UPDATE SET expires_at = excluded.expires_at"
        );
        self.extend_lease(&sql, lease)?;
        self.in_transaction(self.lease_access(), &mut |session| {
            session.execute(NOTE_POOLER, &values![self.holder]).map(drop)
        })?;
        self.lease.get_or_init(|| lease);
        Ok(Tenure::WhileRenewed)
    }

    fn renew(&self) -> Result<()> {
        let sql = format!(
            "UPDATE leases SET expires_at = {EXPIRY} WHERE holder = $1 AND expires_at > clock_timestamp()"
        );
        self.extend_lease(&sql, *self.lease.get().context(Lapsed)?)
    }

    fn release(&self) {
        if self.lease.get().is_some() {
            let _ = self.try_transaction(self.lease_access(), &mut |session| {
                session
                    .execute("WITH pooled AS (DELETE FROM pooled_holders WHERE holder = $1) DELETE FROM leases WHERE holder = $1", &values![self.holder])
                    .map(drop)
            });
        }
        *lock(&self.connection) = None;
    }
}

fn begin(access: Access<'_>) -> String {
    // A writer reads after it has its lock, so it must see what was committed while it waited.
    let write = format!("BEGIN ISOLATION LEVEL READ COMMITTED; {SETTINGS}");
    match access {
        Access::Read => format!("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {SETTINGS}"),
        Access::WriteProject { project } => {
            format!("{write}; SELECT pg_advisory_xact_lock({})", lock_key(&[project]))
        }
        Access::WritePart { project, part } => format!(
            "{write}; SELECT pg_advisory_xact_lock_shared({}); SELECT pg_advisory_xact_lock({})",
            lock_key(&[project]),
            lock_key(&[project, part])
        ),
    }
}

/// Every version that shares a ledger must compute the same keys.
fn lock_key(names: &[&str]) -> i64 {
    Digest::of(["throughline"].iter().chain(names)).number() & i64::MAX
}

struct Session<'a> {
    connection: &'a Connection,
    is_writing: bool,
}

impl Transaction for Session<'_> {
    fn query(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>> {
        self.connection.query(sql, parameters)
    }

    fn execute(&mut self, sql: &str, parameters: &[Value]) -> Result<u64> {
        self.connection.execute(sql, parameters)
    }

    fn presence(&mut self, holder: &Id) -> Result<Presence> {
        let holder = values![holder];
        let finds = |sql| Ok::<_, anyhow::Error>(!self.connection.query(sql, &holder)?.is_empty());
        if finds("SELECT holder FROM leases WHERE holder = $1 AND expires_at > clock_timestamp()")?
        {
            return Ok(Presence::Present);
        }
        if self.is_writing {
            // A renewal may be on its way to its commit. Deleting waits for it and then looks
            // again, so that either the renewal wins or the lease is gone for good.
            self.connection.execute(
                "DELETE FROM leases WHERE holder = $1 AND expires_at <= clock_timestamp()",
                &holder,
            )?;
            if finds("SELECT holder FROM leases WHERE holder = $1")? {
                return Ok(Presence::Present);
            }
        }
        let may_be_connected = finds(
            "SELECT application_name FROM pg_stat_activity WHERE starts_with(application_name, $1) \
             UNION ALL SELECT holder FROM pooled_holders WHERE holder = $1",
        )?;
        Ok(if may_be_connected { Presence::Silent } else { Presence::Gone })
    }
}

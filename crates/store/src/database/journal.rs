//! Choosing a journal. The write-ahead log is indexed in shared memory, so SQLite allows it only
//! where all processes are on one machine.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode};

/// Whether other machines may have the file open too.
pub(super) fn is_on_network(path: &Path) -> bool {
    rustix::fs::statfs(path).is_ok_and(|system| is_network(&system))
}

#[cfg(target_os = "linux")]
fn is_network(system: &rustix::fs::StatFs) -> bool {
    /// As statfs(2) and their drivers number them.
    const SHARED: [u32; 14] = [
        0x0000_6969, // NFS
        0x0000_517B, // SMB
        0xFF53_4D42, // CIFS
        0xFE53_4D42, // SMB2
        0x0102_1997, // 9P
        0x00C3_6400, // Ceph
        0x5346_414F, // OpenAFS
        0x6B41_4653, // kAFS
        0x0BD0_0BD0, // Lustre
        0x4750_4653, // GPFS
        0x0116_1970, // GFS2
        0x7461_636F, // OCFS2
        0x786F_4256, // VirtualBox
        0x6573_5546, // FUSE, which carries sshfs, GlusterFS and virtiofs
    ];
    SHARED.contains(&(system.f_type as u32))
}

#[cfg(not(target_os = "linux"))]
fn is_network(system: &rustix::fs::StatFs) -> bool {
    const MNT_LOCAL: u64 = 0x1000;
    u64::from(system.f_flags) & MNT_LOCAL == 0
}

/// The mode is kept in the file. SQLite does not wait for others that have it open, so this does.
pub(super) fn switch(
    connection: &Connection,
    mode: &str,
    patience: Duration,
) -> rusqlite::Result<()> {
    let deadline = Instant::now() + patience;
    loop {
        match connection.pragma_update(None, "journal_mode", mode) {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && Instant::now() < deadline =>
            {
                std::thread::sleep(Duration::from_millis(2));
            }
            outcome => return outcome,
        }
    }
}

//! What the proxy adds to a direct call, on loopback: to a request, to a chunk, and in memory.

mod http;

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::json;

use self::http::Connection;
use super::measure::median_ms;
use crate::workspace::{self, Profile, sealed};

const REQUEST_BYTES: usize = 500_000;
/// Real tool calls and their results come to about this much.
const STEP_BYTES: usize = 2_000;
const CHUNK_GAP: Duration = Duration::from_millis(2);
const STREAMS: usize = 200;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many requests, and how many chunks, to time in each case
    #[arg(long, default_value_t = 200)]
    runs: usize,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let binary = workspace::binary(Profile::Release)?;
    println!("| Median | Direct | Through the proxy | Added |\n|---|---|---|---|");
    let row = |case: &str, [direct, proxied]: [Vec<Duration>; 2]| {
        let (direct, proxied) = (median_ms(direct), median_ms(proxied));
        println!("| {case} | {direct:.2} ms | {proxied:.2} ms | {:.2} ms |", proxied - direct);
    };
    row("500 KB request, below the gate", requests(&binary, "1000000", args.runs, false)?);
    row("500 KB request, after a handoff", requests(&binary, "150000", args.runs, true)?);
    row("Streamed chunk", chunks(&binary, args.runs)?);
    println!(
        "\nThe target is 15 ms added.\nPeak memory with {STREAMS} streams open, each for a 500 KB request: {:.0} MB",
        memory(&binary)?
    );
    Ok(())
}

/// Each request goes on from one before it, as a loop's does. The two routes take turns.
fn requests(binary: &Path, window: &str, runs: usize, is_cut: bool) -> Result<[Vec<Duration>; 2]> {
    let upstream = http::serve(|connection, body| {
        connection.answer(
            &json!({ "usage": { "input_tokens": body.len() / 4, "output_tokens": 50 } })
                .to_string(),
        )
    })?;
    let proxy = Proxy::start(binary, upstream, window)?;
    let mut routes = [Connection::to(upstream)?, Connection::to(proxy.address)?];
    let mut times = [Vec::new(), Vec::new()];
    for run in 0..runs {
        // Ten steps a conversation, so that every request is within 4% of the size.
        let (conversation, step) = (run / 10, run % 10);
        let steps = REQUEST_BYTES / STEP_BYTES + step;
        if step == 0 {
            routes[1].post(&request(conversation, steps - 1))?;
        }
        let (body, mut head) = (request(conversation, steps), String::new());
        for (route, times) in routes.iter_mut().zip(&mut times) {
            let start = Instant::now();
            head = route.post(&body)?;
            times.push(start.elapsed());
        }
        let is_metered = head.contains("x-throughline-action: none");
        ensure!(
            is_metered && head.contains("tokens-saved: 0\r") != is_cut,
            "not the case to be measured: {head}"
        );
    }
    Ok(times)
}

/// Each chunk carries the time at which it was sent.
fn chunks(binary: &Path, runs: usize) -> Result<[Vec<Duration>; 2]> {
    let epoch = Instant::now();
    let upstream = http::serve(move |connection, _| {
        connection.begin_stream()?;
        for _ in 0..runs {
            std::thread::sleep(CHUNK_GAP);
            connection.write_chunk(&event(&epoch.elapsed().as_nanos().to_string()))?;
        }
        connection.write_chunk("")
    })?;
    let proxy = Proxy::start(binary, upstream, "1000000")?;
    let delays = |address| -> Result<Vec<Duration>> {
        let (mut connection, mut delays) = (Connection::to(address)?, Vec::new());
        connection.post(&request(0, 1))?;
        while let Some(chunk) = connection.read_chunk()? {
            let (now, times) =
                (epoch.elapsed(), chunk.split('"').filter_map(|part| part.parse().ok()));
            delays.extend(times.map(|sent| now - Duration::from_nanos(sent)));
        }
        ensure!(delays.len() == runs, "{} of {runs} chunks came", delays.len());
        Ok(delays)
    };
    Ok([delays(upstream)?, delays(proxy.address)?])
}

/// All requests are sent at once, and no stream ends before all have begun. In megabytes.
fn memory(binary: &Path) -> Result<f64> {
    static BEGUN: AtomicUsize = AtomicUsize::new(0);
    let deadline = Instant::now() + Duration::from_secs(120);
    let upstream = http::serve(move |connection, _| {
        connection.begin_stream()?;
        BEGUN.fetch_add(1, Ordering::Relaxed);
        while BEGUN.load(Ordering::Relaxed) < STREAMS {
            ensure!(Instant::now() < deadline, "some streams never began");
            connection.write_chunk(&event("more"))?;
            std::thread::sleep(Duration::from_millis(100));
        }
        connection.write_chunk("")
    })?;
    let proxy = Proxy::start(binary, upstream, "1000000")?;
    let (address, bodies) = (
        proxy.address,
        Vec::from_iter((0..STREAMS).map(|n| request(n, REQUEST_BYTES / STEP_BYTES))),
    );
    let stream = move |body: String| -> Result<()> {
        let mut connection = Connection::to(address)?;
        connection.post(&body)?;
        while connection.read_chunk()?.is_some() {}
        Ok(())
    };
    for client in
        Vec::from_iter(bodies.into_iter().map(|body| std::thread::spawn(move || stream(body))))
    {
        client.join().map_err(|_| anyhow!("a client panicked"))??;
    }
    let status = fs_err::read_to_string(format!("/proc/{}/status", proxy.child.id()))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(peak.context("the kernel gives no peak memory")?.trim().parse::<f64>()? * 1024.0 / 1e6)
}

fn request(conversation: usize, steps: usize) -> String {
    let prompt = format!("Never push to the main branch. Fix bug {conversation}.");
    let mut messages = vec![json!({ "role": "user", "content": prompt })];
    for step in 0..steps {
        let (id, line) = (
            format!("toolu_{step:020}"),
            format!("    let part_{step:03} = parse(\"input\", &options)?;\n"),
        );
        let call = json!({ "type": "tool_use", "id": id, "name": "bash", "input": { "command": format!("cat src/{step}.rs") } });
        let result =
            json!({ "type": "tool_result", "tool_use_id": id, "content": line.repeat(36) });
        messages.push(json!({ "role": "assistant", "content": [call] }));
        messages.push(json!({ "role": "user", "content": [result] }));
    }
    json!({ "model": "bench", "max_tokens": 1024, "messages": messages }).to_string()
}

fn event(text: &str) -> String {
    let delta = json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "text_delta", "text": text } });
    format!("event: content_block_delta\ndata: {delta}\n\n")
}

struct Proxy {
    child: Child,
    address: SocketAddr,
    _home: tempfile::TempDir,
}

impl Proxy {
    fn start(binary: &Path, upstream: SocketAddr, window: &str) -> Result<Self> {
        let home = tempfile::tempdir()?;
        let mut command = sealed(binary, home.path());
        command.args([
            "proxy",
            "--listen",
            "127.0.0.1:0",
            "--window",
            window,
            "--upstream",
            &format!("http://{upstream}"),
        ]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut url = String::new();
        BufReader::new(child.stdout.take().context("the proxy has no output")?)
            .read_line(&mut url)?;
        let address =
            url.trim().trim_start_matches("http://").parse().context("the proxy did not start")?;
        Ok(Self { child, address, _home: home })
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

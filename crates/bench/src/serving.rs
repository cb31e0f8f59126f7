//! The server under wrk, on loopback, beside the library on the same cores.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use datasets::{Library, Part};
use locator::{Query, Tracking};
use serde_json::{Value, json};
use server::{Limits, Server, Service};
use survey::Survey;

use crate::rounds::{Rounds, timed};
use crate::scale::megabytes;

const ROUNDS: usize = 12;
const SECONDS: usize = 10;
/// The library's passes over the test scans in a round.
const PASSES: usize = 25;

/// A script for wrk that posts the test scans in turn.
fn script(test: &Survey) -> String {
    let body = |record: &survey::Record| {
        let readings = test.access_points.named(&record.scan);
        format!("[==[{}]==],", json!({ "readings": readings.collect::<Value>() }))
    };
    let bodies: String = test.records.iter().map(body).collect();
    format!(
        "local requests, turn = {{{bodies}}}, 0
        function init() for i, body in ipairs(requests) do requests[i] = wrk.format('POST', '/v1/locate', nil, body) end end
        function request() turn = turn % #requests + 1 return requests[turn] end
        function done(all, latency)
            local e = all.errors
            print(string.format('\\n[%d, %d, %d, %d, %d]', all.requests, all.duration, e.status, e.connect + e.read + e.write + e.timeout, latency.max))
        end"
    )
}

pub fn run(library: &Library) -> Result<()> {
    let model = crate::searching::model(&crate::uji(library, Part::Train)?)?;
    let test = crate::uji(library, Part::Test)?;
    let scans = model
        .runtime
        .conventions
        .scans(&test.access_points, test.records.iter().map(|record| &record.scan))?;
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, script(&test))?;
    let limits = Limits::default();
    let service = Service {
        model: model.clone(),
        test: None,
        token: None,
        read_scan: |_| Ok(Vec::new()),
        limits,
    };
    let server = Server::bind("127.0.0.1:0".parse()?, service)?;
    let url = format!("http://{}", server.address());
    std::thread::spawn(|| server.run_until(std::future::pending()));
    // Requests, microseconds, refusals, socket errors, and the slowest answer.
    let wrk = |connections: usize, seconds: usize| -> Result<[f64; 5]> {
        let arguments = [
            "-t1".into(),
            format!("-c{connections}"),
            format!("-d{seconds}s"),
            format!("-s{}", file.path().display()),
            url.clone(),
        ];
        let output = Command::new("wrk").args(arguments).output().context("cannot run wrk")?;
        serde_json::from_str(
            String::from_utf8_lossy(&output.stdout).lines().last().unwrap_or_default(),
        )
        .context("wrk failed")
    };

    let mut memory = Vec::new();
    let rounds = Rounds::run(ROUNDS, || {
        let [requests, microseconds, refused, broken, _] = wrk(128, SECONDS)?;
        ensure!(
            refused + broken == 0.0,
            "{refused} requests were refused and {broken} connections broke"
        );
        memory.push(megabytes("VmRSS")?);
        let library = timed(|| {
            (0..PASSES).try_for_each(|_| {
                Ok(model.locate_along(&scans, Tracking::Off, Query::default()).map(drop)?)
            })
        })?;
        Ok((microseconds / 1e6 / requests, library / (PASSES * scans.len()) as f64))
    })?;
    rounds.print(
        "A scan over HTTP, all cores, wrk among them",
        "The library, on the same cores",
        1,
    );
    println!("\nNo errors in {} s. Memory after each round, in MB: {memory:?}.", ROUNDS * SECONDS);
    let crowd = limits.connections * 3 / 2;
    let [requests, _, refused, broken, slowest] = wrk(crowd, 5)?;
    let answered = requests - refused;
    println!(
        "With {crowd} connections for 5 s: {answered} answered, {refused} refused with 503, {broken} closed; the slowest took {:.0} ms.",
        slowest / 1e3
    );
    Ok(())
}

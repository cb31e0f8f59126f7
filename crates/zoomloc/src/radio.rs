//! This machine's Wi-Fi scanner, run with arguments and a locale that we choose.

use std::env;
use std::io::{self, ErrorKind, Read, Seek};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use ingest::{Audience, Options, Source};

use crate::console::note;

pub type Readings = Vec<(String, f32)>;
/// Asks for a sweep on an adapter, or on the first, and returns the scanner's output.
type Sweep = fn(Option<&str>) -> Result<Vec<u8>>;

/// Each scanner, and whether it may answer from a cache whatever is asked. Those that give dBm come first.
const SCANNERS: [(&str, Sweep, bool); 5] = [
    ("termux-wifi-scaninfo", termux, true),
    ("iw", iw, false),
    ("wpa_cli", wpa_cli, false),
    ("nmcli", nmcli, false),
    ("netsh", netsh, true),
];
/// termux waits for ever if its app is missing.
const PATIENCE: Duration = Duration::from_secs(60);
const MACOS: &str = "macOS gives access points' addresses only to apps with location permission, and has had no scanner for the shell since 14.4\n  Before that, pipe `sudo airport -s` to `record` or `locate`. Otherwise scan with another device; all else works here.";

/// A scanner that works on this machine.
pub struct Radio {
    sweep: Sweep,
    may_repeat: bool,
    interface: Option<String>,
}

impl Radio {
    /// The first scanner that gives a scan, and that scan. Later sweeps keep to it, as each has its own scale.
    pub fn find(interface: Option<String>) -> Result<(Self, Readings)> {
        let mut failures = String::new();
        for (name, sweep, may_repeat) in SCANNERS {
            let radio = Self { sweep, may_repeat, interface: interface.clone() };
            match radio.sweep() {
                Ok(readings) => return Ok((radio, readings)),
                Err(error) if is_missing(&error) => {}
                Err(error) => failures += &format!("\n  {name}: {error:#}"),
            }
        }
        ensure!(
            failures.is_empty(),
            "no scanner gave a scan{failures}\n  Check that Wi-Fi is on. iw needs root, and wpa_cli the group netdev."
        );
        ensure!(!cfg!(target_os = "macos"), MACOS);
        bail!(
            "no scanner was found\n  Install iw, NetworkManager's nmcli or wpa_supplicant's wpa_cli; on Android, Termux:API."
        )
    }

    pub fn may_repeat(&self) -> bool {
        self.may_repeat
    }

    pub fn sweep(&self) -> Result<Readings> {
        let bytes = (self.sweep)(self.interface.as_deref())?;
        ensure!(!bytes.trim_ascii().is_empty(), "it heard nothing");
        let table =
            ingest::read(&Source::Bytes { name: "its output".into(), bytes }, &Options::default());
        let recording = table.map_err(|error| error.to(Audience::NO_OPTIONS))?.recording;
        ensure!(recording.scans().any(|scan| !scan.is_empty()), "it heard nothing new");
        let readings = recording.scans().flat_map(|scan| recording.access_points.named(scan));
        Ok(readings.map(|(name, dbm)| (name.into(), dbm)).collect())
    }
}

fn is_missing(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::NotFound)
}

/// A program's output. If it fails, the error has what it said.
fn run(program: &str, arguments: &[&str]) -> Result<Vec<u8>> {
    // Files, since a pipe would fill while we watch the clock.
    let files = [tempfile::tempfile()?, tempfile::tempfile()?];
    let mut command = Command::new(program);
    command.args(arguments).env("LC_ALL", "C").env_remove("LANGUAGE").stdin(Stdio::null());
    // Debian keeps iw and wpa_cli in `sbin`, and that off a user's path.
    let path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let beside =
        path.iter().filter(|folder| folder.ends_with("bin")).map(|bin| bin.with_file_name("sbin"));
    command.env("PATH", env::join_paths(path.iter().cloned().chain(beside))?);
    let mut child = command.stdout(files[0].try_clone()?).stderr(files[1].try_clone()?).spawn()?;
    let started = Instant::now();
    while child.try_wait()?.is_none() {
        if started.elapsed() > PATIENCE {
            child.kill().and_then(|()| child.wait())?;
            bail!("no answer in {} seconds", PATIENCE.as_secs());
        }
        sleep(Duration::from_millis(10));
    }
    let [output, complaint] = files.map(|mut file| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes)
    });
    let (output, complaint) = (output?, complaint?);
    // netsh explains its failures on standard output, and the reader knows those.
    let is_explained = complaint.trim_ascii().is_empty() && !output.trim_ascii().is_empty();
    ensure!(
        child.wait()?.success() || is_explained,
        "{}",
        String::from_utf8_lossy(complaint.trim_ascii())
    );
    Ok(output)
}

/// Android has no way for termux to ask for a sweep, and gives the system's latest.
fn termux(_: Option<&str>) -> Result<Vec<u8>> {
    run("termux-wifi-scaninfo", &[])
}

fn iw(interface: Option<&str>) -> Result<Vec<u8>> {
    let listed = if interface.is_none() {
        String::from_utf8_lossy(&run("iw", &["dev"])?).into_owned()
    } else {
        String::new()
    };
    // An adapter that serves as an access point cannot scan.
    let adapters =
        listed.split("Interface ").skip(1).min_by_key(|about| !about.contains("type managed"));
    let first = adapters.and_then(|about| about.split_whitespace().next());
    let mut arguments = vec!["dev", interface.or(first).unwrap_or("wlan0"), "scan", "flush"];
    for _ in 0..5 {
        match run("iw", &arguments) {
            // The adapter is in someone else's sweep.
            Err(error) if error.to_string().contains("(-16)") => sleep(Duration::from_secs(1)),
            // The driver cannot flush its list; the readings' ages tell the old ones instead.
            Err(error) if error.to_string().contains("(-95)") => arguments.truncate(3),
            outcome => return outcome,
        }
    }
    run("iw", &arguments)
}

fn wpa_cli(interface: Option<&str>) -> Result<Vec<u8>> {
    let adapter = interface.map_or(Vec::new(), |name| vec!["-i", name]);
    let ask = |command: &[&str]| {
        run("wpa_cli", &[&adapter, command].concat())
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    };
    // Left to itself it takes any adapter, even one that is only for Wi-Fi Direct and hears nothing.
    let flushed = ask(&["bss_flush", "0"])?;
    if let (None, Some((_, name))) = (interface, flushed.split_once("Selected interface 'p2p-dev-"))
    {
        return wpa_cli(name.split('\'').next());
    }
    let before = ask(&["scan_results"])?;
    let answer = ask(&["scan", "only_new=1"])?;
    // FAIL-BUSY means that a sweep is under way, which will do.
    ensure!(!answer.lines().any(|line| line.trim() == "FAIL"), "it refused to scan");
    // `scan` returns at once, and the list changes when the sweep ends.
    for _ in 0..32 {
        sleep(Duration::from_millis(250));
        if ask(&["scan_results"])? != before {
            return completed(ask(&["scan_results"])?, ask).map(String::into_bytes);
        }
    }
    bail!("its list did not change in 8 seconds, so it is an old one")
}

/// wpa_supplicant's answers end at 4,096 bytes, or some fifty access points. This adds the rest to its `list`.
fn completed(mut list: String, ask: impl Fn(&[&str]) -> Result<String>) -> Result<String> {
    let mut next = (list.len() > 3800).then_some(0);
    while let Some(first) = next.take() {
        // The mask asks for each one's id, bssid, freq, level and ssid, which come a line each.
        let page = ask(&["bss", &format!("RANGE={first}-"), "MASK=0x1087"])?;
        let values: Vec<&str> =
            page.lines().filter_map(|line| Some(line.split_once('=')?.1)).collect();
        for [id, address, frequency, dbm, network] in values.as_chunks().0 {
            next = id.parse::<u64>().ok().filter(|&id| id >= first).map(|id| id + 1);
            if !list.contains(address) {
                list += &format!("{address}\t{frequency}\t{dbm}\t\t{network}\n");
            }
        }
    }
    Ok(list)
}

fn nmcli(interface: Option<&str>) -> Result<Vec<u8>> {
    let mut arguments: Vec<&str> =
        "--colors no --mode multiline --fields BSSID,SSID,SIGNAL device wifi list --rescan yes"
            .split(' ')
            .collect();
    arguments.extend(interface.into_iter().flat_map(|name| ["ifname", name]));
    run("nmcli", &arguments)
}

/// netsh lists the last sweep, which may be minutes old. `WlanScan` starts one, and Windows requires a driver
/// to finish it within four seconds.
const WLAN_SCAN: &str = r#"$ErrorActionPreference = 'Stop'
Add-Type -Namespace Zoomloc -Name Wlan -MemberDefinition '
[DllImport("wlanapi")] public static extern int WlanOpenHandle(int version, IntPtr reserved, out int agreed, out IntPtr handle);
[DllImport("wlanapi")] public static extern int WlanScan(IntPtr handle, ref Guid adapter, IntPtr ssid, IntPtr elements, IntPtr reserved);'
$none = [IntPtr]::Zero; $handle = $none; $agreed = 0
[void][Zoomloc.Wlan]::WlanOpenHandle(2, $none, [ref]$agreed, [ref]$handle)
foreach ($adapter in [Net.NetworkInformation.NetworkInterface]::GetAllNetworkInterfaces()) {
  if ($adapter.NetworkInterfaceType -eq 'Wireless80211') {
    $id = [Guid]$adapter.Id; [void][Zoomloc.Wlan]::WlanScan($handle, [ref]$id, $none, $none, $none)
  }
}
Start-Sleep 4"#;

fn netsh(interface: Option<&str>) -> Result<Vec<u8>> {
    let adapter = interface.map(|name| format!("interface={name}"));
    let arguments: Vec<&str> =
        ["wlan", "show", "networks", "mode=bssid"].into_iter().chain(adapter.as_deref()).collect();
    let cached = run("netsh", &arguments)?;
    match run("powershell", &["-NoProfile", "-NonInteractive", "-Command", WLAN_SCAN]) {
        Ok(_) => run("netsh", &arguments),
        Err(error) => {
            note(format_args!(
                "warning: PowerShell started no sweep ({error}), so these readings may be minutes old"
            ));
            Ok(cached)
        }
    }
}

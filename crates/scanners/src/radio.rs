//! This machine's Wi-Fi scanner, and how each kind is made to give a fresh sweep.

use std::thread::sleep;
use std::time::Duration;

use crate::program::run;
use crate::{Error, Format, Readings};

type Result<T> = std::result::Result<T, Error>;
/// Asks for a sweep on an adapter, or on the first, and returns the scanner's output. It may warn the user.
type Ask = fn(Option<&str>, fn(&str)) -> Result<String>;

/// Each scanner, and whether it may answer from a cache whatever is asked. Those that give dBm come first.
const SCANNERS: [(&str, Ask, bool); 5] = [
    ("termux-wifi-scaninfo", termux, true),
    ("iw", iw, false),
    ("wpa_cli", wpa_cli, false),
    ("nmcli", nmcli, true),
    ("netsh", netsh, true),
];
const MACOS: &str = "macOS gives access points' addresses only to apps with location permission, and has had no scanner for the shell since 14.4";

/// A scanner that works on this machine.
pub struct Radio {
    ask: Ask,
    /// Whether it may give its last sweep again.
    pub may_repeat: bool,
    interface: Option<String>,
    warn: fn(&str),
}

impl Radio {
    /// The first scanner that gives a scan, and that scan. Later sweeps keep to it, as each has its own scale.
    pub fn find(interface: Option<String>, warn: fn(&str)) -> Result<(Self, Readings)> {
        let mut failures = String::new();
        for (name, ask, may_repeat) in SCANNERS {
            let radio = Self { ask, may_repeat, interface: interface.clone(), warn };
            match radio.sweep() {
                Ok(readings) => return Ok((radio, readings)),
                Err(error) if error.is_missing => {}
                // The next one has another scale, which would not fit the scans of other days.
                Err(error) if error.is_busy => return Err(error),
                Err(error) => failures += &format!("\n  {name}: {error}"),
            }
        }
        Err(if !failures.is_empty() {
            let remedy = "Check that Wi-Fi is on. iw needs root, wpa_cli the group netdev, and nmcli a login at the machine itself.";
            Error::new(format!("no scanner gave a scan{failures}"), remedy)
        } else if cfg!(target_os = "macos") {
            let remedy = "Before that, pipe `sudo airport -s` to `record` or `locate`. Otherwise scan with another device; all else works here.";
            Error::new(MACOS, remedy)
        } else {
            let remedy = "Install iw, NetworkManager's nmcli or wpa_supplicant's wpa_cli; on Android, Termux:API.";
            Error::new("no scanner was found", remedy)
        })
    }

    /// What it hears now.
    pub fn sweep(&self) -> Result<Readings> {
        let output = (self.ask)(self.interface.as_deref(), self.warn)?;
        let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
        let Some(format) = Format::of(&lines) else {
            let said: String = output
                .split_whitespace()
                .flat_map(|word| word.chars().chain([' ']))
                .take(200)
                .collect();
            return Err(Error::new("it heard nothing", said.trim()));
        };
        let mut readings = format.read(&lines)?.readings;
        readings.retain(|(address, _)| !survey::PLACEHOLDERS.contains(&address.as_str()));
        if readings.is_empty() { Err(Error::new("it heard nothing new", "")) } else { Ok(readings) }
    }
}

/// Android has no way for termux to ask for a sweep, and gives the system's latest.
fn termux(_: Option<&str>, _: fn(&str)) -> Result<String> {
    run("termux-wifi-scaninfo", &[])
}

fn iw(interface: Option<&str>, _: fn(&str)) -> Result<String> {
    let listed = if interface.is_none() { run("iw", &["dev"])? } else { String::new() };
    // An adapter that serves as an access point cannot scan.
    let adapters =
        listed.split("Interface ").skip(1).min_by_key(|about| !about.contains("type managed"));
    let first = adapters.and_then(|about| about.split_whitespace().next());
    let mut arguments = vec!["dev", interface.or(first).unwrap_or("wlan0"), "scan", "flush"];
    for _ in 0..5 {
        match run("iw", &arguments) {
            // The driver cannot flush its list; the readings' ages tell the old ones instead.
            Err(error) if error.to_string().contains("(-95)") && arguments.len() > 3 => {
                arguments.truncate(3)
            }
            // The adapter is in someone else's sweep, or broke off ours. iw exits with 0 for the second.
            Err(error) if error.to_string().contains("(-16)") => sleep(Duration::from_secs(1)),
            Ok(output) if output.lines().any(|line| line.trim() == "scan aborted!") => {
                sleep(Duration::from_secs(1))
            }
            outcome => return outcome,
        }
    }
    let error = Error::new(
        "iw: the adapter was busy, or its scan was aborted, time after time",
        "Try again in a moment.",
    );
    Err(Error { is_busy: true, ..error })
}

fn wpa_cli(interface: Option<&str>, _: fn(&str)) -> Result<String> {
    let adapter = interface.map_or(Vec::new(), |name| vec!["-i", name]);
    let ask = |command: &[&str]| run("wpa_cli", &[&adapter, command].concat());
    // Left to itself it takes any adapter, even one that is only for Wi-Fi Direct and hears nothing.
    let flushed = ask(&["bss_flush", "0"])?;
    if let (None, Some((_, name))) = (interface, flushed.split_once("Selected interface 'p2p-dev-"))
    {
        return wpa_cli(name.split('\'').next(), |_| {});
    }
    let before = ask(&["scan_results"])?;
    // Without TYPE=ONLY, the machine may roam to an access point that the scan has found.
    let answer = ask(&["scan", "TYPE=ONLY", "only_new=1"])?;
    // FAIL-BUSY means that a sweep is under way, which will do.
    if answer.lines().any(|line| line.trim() == "FAIL") {
        return Err(Error::new("it refused to scan", ""));
    }
    // `scan` returns at once, and the list changes when the sweep ends.
    for _ in 0..32 {
        sleep(Duration::from_millis(250));
        if ask(&["scan_results"])? != before {
            return completed(ask(&["scan_results"])?, ask);
        }
    }
    Err(Error::new("its list did not change in 8 seconds, so it is an old one", ""))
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

fn nmcli(interface: Option<&str>, _: fn(&str)) -> Result<String> {
    let ask = |words: &str| {
        let adapter = interface.into_iter().flat_map(|name| ["ifname", name]);
        run("nmcli", &words.split(' ').chain(adapter).collect::<Vec<_>>())
    };
    // `list` hides a refusal, and prints its old list. If a sweep is under way or has just ended, that one will do.
    if let Err(error) = ask("device wifi rescan")
        && !["already scanning", "immediately following"]
            .iter()
            .any(|words| error.cause.contains(words))
    {
        return Err(error);
    }
    ask("--colors no --mode multiline --fields BSSID,SSID,SIGNAL device wifi list --rescan yes")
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

fn netsh(interface: Option<&str>, warn: fn(&str)) -> Result<String> {
    let adapter = interface.map(|name| format!("interface={name}"));
    let arguments: Vec<&str> =
        ["wlan", "show", "networks", "mode=bssid"].into_iter().chain(adapter.as_deref()).collect();
    let cached = run("netsh", &arguments)?;
    match run("powershell", &["-NoProfile", "-NonInteractive", "-Command", WLAN_SCAN]) {
        Ok(_) => run("netsh", &arguments),
        Err(error) => {
            warn(&format!(
                "warning: PowerShell started no sweep ({error}), so these readings may be minutes old"
            ));
            Ok(cached)
        }
    }
}

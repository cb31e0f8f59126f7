//! `zoomloc scan`, with stand-ins for the scanners.

#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use zoomloc_tests::{Ended, Folder, Serving};

/// Runs `zoomloc scan` with nothing but these shell scripts, in the `sbin` beside its path, and gives the calls that they got.
fn scan(options: &str, programs: &[(&str, &str)]) -> (Ended, String) {
    let folder = Folder::default();
    folder.write("calls", "");
    std::fs::create_dir(folder.path("sbin")).unwrap();
    for (name, script) in programs {
        let file = &format!("sbin/{name}");
        folder.write(file, format!("#!/bin/sh\necho \"$LC_ALL {name} $*\" >> calls\n{script}\n"));
        std::fs::set_permissions(folder.path(file), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let mut command = folder.command(&format!("zoomloc scan{options}"));
    let ended = command
        .env("PATH", folder.path("bin"))
        .env("LC_ALL", "de_DE.UTF-8")
        .output()
        .unwrap()
        .into();
    (ended, folder.text("calls"))
}

const IW: &str = r#"case "$*" in
dev) printf 'phy#0\n\tInterface ap0\n\t\ttype AP\n\tInterface wlp2s0\n\t\ttype managed\n';;
*flush) echo 'command failed: Operation not supported (-95)' >&2; exit 161;;
*) printf 'BSS 04:00:00:00:00:01(on wlp2s0)\n\tsignal: -70.00 dBm\n\tSSID: secret\n';;
esac"#;
const NOT_ROOT: &str = "echo 'command failed: Operation not permitted (-1)' >&2; exit 255";
const NMCLI: &str = r"printf 'BSSID: 04:00:00:00:00:01\nSSID: a\nSIGNAL: 50\n'";
const WPA_CLI: &str = r#"case "$*" in
*scan_results) echo 'bssid / frequency / signal level / flags / ssid'
    if [ -f swept ]; then printf '04:00:00:00:00:01\t2412\t-70\t[ESS]\ta\n'; fi;;
*only_new=1) echo OK; : > swept;;
esac"#;
const NETSH: &str = r#"if [ -f swept ]; then q=60; else q=10; fi
printf 'SSID 1 : a\r\n  BSSID 1 : 04:00:00:00:00:01\r\n    Signal : %s%%\r\n' $q"#;
const TERMUX: &str = r#"echo '[{"bssid": "04:00:00:00:00:01", "rssi": -70}]'"#;

#[test]
fn each_scanner_is_asked_for_a_fresh_sweep_in_our_locale() {
    for (options, programs, call) in [
        ("", &[("iw", IW)][..], "C iw dev wlp2s0 scan flush"),
        (
            " --interface w1",
            &[("iw", NOT_ROOT), ("nmcli", NMCLI)],
            "wifi list --rescan yes ifname w1",
        ),
        (" --interface w1", &[("wpa_cli", WPA_CLI)], "C wpa_cli -i w1 bss_flush 0"),
        ("", &[("netsh", NETSH), ("powershell", ": > swept")], "WlanScan"),
        ("", &[("termux-wifi-scaninfo", TERMUX)], "C termux"),
    ] {
        let (ended, calls) = scan(options, programs);
        let line = ended.json();
        assert_eq!(line["readings"], json!({ "04:00:00:00:00:01": -70 }), "{calls}");
        assert!(line["time"].as_f64() > Some(1.7e9) && calls.contains(call), "{calls}");
    }
}

#[test]
fn wpa_cli_is_kept_off_wifi_direct_and_asked_for_what_its_list_leaves_out() {
    let script = r#"each() { i=$2; while [ $i -lt $3 ]; do printf "$1" $i $i; i=$((i + 1)); done; }
entry='id=%d\nbssid=04:00:00:00:00:%d\nfreq=2412\nlevel=-80\nssid=a=b\n'
case "$*" in
bss_flush*) echo "Selected interface 'p2p-dev-w0'";;
'-i w0 scan_results') echo 'bssid / frequency / signal level / flags / ssid'
    if [ -f swept ]; then each '04:00:00:00:00:%d\t2412\t-70\t[ESS]\t%046d\n' 10 60; fi;;
'-i w0 scan TYPE=ONLY only_new=1') echo OK; : > swept;;
*RANGE=0-*) each "$entry" 10 70;;
*RANGE=70-*) each "$entry" 70 90;;
esac"#;
    let readings = scan("", &[("wpa_cli", script)]).0.json()["readings"].take();
    assert_eq!(readings.as_object().unwrap().len(), 80);
    assert_eq!([&readings["04:00:00:00:00:59"], &readings["04:00:00:00:00:89"]], [-70, -80]);
}

#[test]
fn a_failure_names_its_cause() {
    scan("", &[("iw", NOT_ROOT)]).0.fails(1, "iw: command failed: Operation not permitted");
    let refusal = "echo 'start ms-settings:privacy-location'; exit 1";
    scan("", &[("netsh", refusal), ("powershell", "")]).0.fails(1, "location permission");
    scan("", &[]).0.fails(1, "scanner");
    scan(" --interface=-x", &[("iw", IW)]).0.fails(2, "adapter");
}

#[test]
fn a_sweep_that_did_not_happen_never_passes_for_one() {
    let refusing = format!(
        "case \"$*\" in *'wifi rescan') echo 'Error: not authorized.' >&2; exit 1;; esac\n{NMCLI}"
    );
    scan("", &[("nmcli", &refusing)]).0.fails(1, "not authorized");
    let under_way =
        refusing.replace("not authorized", "Scanning not allowed while already scanning");
    scan("", &[("nmcli", &under_way)]).0.ok();

    let aborting_once =
        format!("[ -f tried ] || {{ : > tried; echo 'scan aborted!'; exit 0; }}\n{IW}");
    let (ended, calls) = scan(" --interface w0", &[("iw", &aborting_once), ("nmcli", NMCLI)]);
    assert!(ended.ok().contains("-70") && !calls.contains("nmcli"), "{calls}");
    let (ended, calls) =
        scan(" --interface w0", &[("iw", "echo 'scan aborted!'"), ("nmcli", NMCLI)]);
    ended.fails(1, "aborted");
    assert!(!calls.contains("nmcli"), "{calls}");
}

#[test]
fn its_lines_are_recorded_one_by_one() {
    let lines = scan(" --every 0.01 --count 3", &[("nmcli", NMCLI)]).0.ok();
    let folder = Folder::default();
    let recorded = folder.pipe(&lines, "zoomloc record survey.csv --at 1,2");
    assert!(recorded.err.ends_with("now has 3 scan(s) at 1 place(s)\n"), "{recorded:?}");
}

#[test]
fn it_posts_to_a_site_with_its_token() {
    let folder = Folder::default();
    folder.write("token", "secret\n");
    let server = Serving::start(
        folder.command("zoomloc serve --site site --token-file token --listen 127.0.0.1:0"),
    );
    let post = |more: &str| {
        scan(&format!(" --post {} --device pi{more}", server.address), &[("nmcli", NMCLI)]).0
    };
    post("").fails(1, "401");
    assert_eq!(post(&format!(" --token-file {}", folder.path("token").display())).ok(), "");
    assert_eq!(
        server.ask("GET /v1/devices?key=secret", &json!(null)).1["devices"][0]["device"],
        "pi"
    );
}

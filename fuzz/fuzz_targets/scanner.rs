//! Any text after the opening of each scanner's output, so that its parser is reached.

#![no_main]

use ingest::{Options, Source};

const OPENINGS: [&str; 15] = [
    "BSSID, First time seen, Last time seen, channel\n02:00:00:00:00:01, a, b, 1, 2, c, d, e,",
    "POSI;1;1;48;11;0;0\nWIFI;2;2;a;02:00:00:00:00:01;-50\n",
    "room,wifi\nhall,02:00:00:00:00:01=-50|02:00:00:00:00:02=-60",
    "[{\"room\": \"hall\", \"scans\": [{\"rssi\": -50,",
    "Cell 01 - Address: 02:00:00:00:00:01\n",
    "bssid / frequency / signal level\n02:00:00:00:00:01\t",
    "+CWLAP:(3,",
    "{\"s\": {\"wifi\": {",
    "BSS 02:00:00:00:00:01(on wlan0)\n",
    "SSID 1 : a\n BSSID 1 : 02:00:00:00:00:01\n",
    "02\\:00\\:00\\:00\\:00\\:01:",
    "BSSID: 02:00:00:00:00:01\nSSID: a\n",
    "BSSID              RATE       SIGNAL\n02:00:00:00:00:01  ",
    "[{\"bssid\": \"02:00:00:00:00:01\",",
    "{\"readings\": {",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for opening in OPENINGS {
        let source =
            Source::Bytes { name: "scan".into(), bytes: [opening.as_bytes(), bytes].concat() };
        for table in ingest::read_scans(&source, &Options::default()).map_while(Result::ok) {
            let mut readings = table.recording.scans().flat_map(|scan| scan.readings());
            assert!(readings.all(|reading| reading.dbm <= 0.0));
        }
    }
});

//! The output of scanners.

use zoomloc_ingest::*;

fn table(text: &str) -> Result<Table, Error> {
    read(&Source::Bytes { name: "scan".into(), bytes: text.into() }, &Options::default())
}

fn readings(text: &str) -> Vec<(String, f32)> {
    let recording = table(text).unwrap().recording;
    assert_eq!(recording.observations.len(), 1);
    recording
        .access_points
        .named(&recording.observations[0].scan)
        .map(|(name, dbm)| (name.into(), dbm))
        .collect()
}

const IW: &str = "BSS 02:00:00:00:00:0a(on wlan0) -- associated\n\tsignal: -70.00 dBm\n\tlast seen: 20 ms ago\n\tSSID: secret\n\tBSS Load:\n\
    BSS 02:00:00:00:00:0b(on wlan0)\n\tsignal: -40.00 dBm\n\tlast seen: 10500 ms ago\n\tSSID: old\n\
    BSS 02:00:00:00:00:0c(on wlan0)\n\tsignal: -40.00 dBm\n\tSSID: private_nomap\n";

/// Each has one reading that counts: −70 dBm from 02:00:00:00:00:0a.
const OUTPUTS: [&str; 22] = [
    IW,
    "Cell 01 - Address: 02:00:00:00:00:0A\n  Quality=60/100  Signal level=-70/100\nCell 02 - Address: 02:00:00:00:00:0B\n  Signal level=-256 dBm\n",
    "Nombre 1 : a\r\n  Dirección 1 : 02:00:00:00:00:0a\r\n    Señal : 60%\r\n",
    "BSSID, First time seen, Last time seen, channel, Speed, Privacy, Cipher, Authentication, Power, # beacons, # IV, LAN IP, ID-length, ESSID, Key\n\
     02:00:00:00:00:0A, 2026-01-01 09:00:00, 2026-01-01 09:00:04, -1, -1, OPN, , , -70, 4, 0, 0. 0. 0. 0, 1, a, \n\
     02:00:00:00:00:0B, 2026-01-01 09:00:00, 2026-01-01 09:00:04, 6, 54, OPN, , , -1, 0, 0, 0. 0. 0. 0, 0, , \n\
     02:00:00:00:00:0C, 2026-01-01 09:00:00, 2026-01-01 09:00:04, 6, 54, OPN, , , -50, 0, 0, 0. 0. 0. 0, 7, x_nomap, \n\
     Station MAC, First time seen, Last time seen, Power, # packets, BSSID, Probed ESSIDs\n\
     02:00:00:00:00:0D, 2026-01-01 09:00:00, 2026-01-01 09:00:04, -30, 2, 02:00:00:00:00:0A, \n",
    // A link that was never measured, and a slow sweep whose first band is old.
    "BSS 02:00:00:00:00:0a(on wlan0)\n\tfreq: 2412.0\n\tsignal: -70.00 dBm\n\tlast seen: 14000 ms ago\n\tSSID: signal: -1 dBm\n\
     BSS 02:00:00:00:00:0b(on wlan0)\n\tfreq: 5180\n\tsignal: 0.00 dBm\n\tlast seen: 10 ms ago\n\
     BSS 02:00:00:00:00:0c(on wlan0)\n\tfreq: 5955\n\tsignal: -50.00 dBm\n\tlast seen: 28000 ms ago\n",
    "wlan0     Scan completed :\n  Cell 01 - Address: 02:00:00:00:00:0A\n    Quality=40/70  Signal level=-70 dBm  \n    ESSID:\"a\"\n\
     Cell 02 - Address: 02:00:00:00:00:0C\n    Signal level:-60 dBm\n    ESSID:\"x_nomap\"\n",
    "Cell 01 - Address: 02:00:00:00:00:0A\n  ESSID: unknown\n  Mode: Master  Frequency: 2.412 GHz  Channel: 1\n  Signal: -70 dBm  Quality: 40/70\n",
    "Selected interface 'wlan0'\nbssid / frequency / signal level / flags / ssid\n02:00:00:00:00:0a\t2412\t-70\t[ESS]\t\n\
     02:00:00:00:00:0c\t2412\t-50\t[ESS]\tx_nomap\n00:00:00:00:00:00\t2412\t-50\t[ESS]\ta\n",
    "AT+CWLAP\r\n+CWLAP:(3,\"a,\\\"b\",-70,\"02:00:00:00:00:0a\",6,-1,-1,4,4,7,1)\r\n\r\nOK\r\n",
    "      SSID BSSID             RSSI CHANNEL HT CC SECURITY\n  Cafe -5 02:00:00:00:00:0a -70  6       Y  -- NONE\n",
    // netsh: 60% is −70 dBm.
    "Nom de l'interface\u{a0}: Wi-Fi\r\nSSID 1\u{a0}: secret\r\n  BSSID 1 : 02:00:00:00:00:0a\r\n    Signal : 60\u{a0}%\r\n    Utilisation : 9 (3 %)\r\n\
     SSID 2 : private_nomap\r\n  BSSID 1 : 02:00:00:00:00:0c\r\n    Sinyal : %90\r\n",
    // nmcli: 50% is −70 dBm.
    "*:02\\:00\\:00\\:00\\:00\\:0A:a\\: b:Infra:6:54 Mbit/s:50:▂▄__:WPA2\n :02\\:00\\:00\\:00\\:00\\:0C:x_nomap:Infra:36:54 Mbit/s:64:▂▄▆_:\n",
    "02\\:00\\:00\\:00\\:00\\:0A:50\n02\\:00\\:00\\:00\\:00\\:0A:31\n",
    "BSSID:  02:00:00:00:00:0A\nSSID:   --\nSIGNAL: 50\nBSSID:  02:00:00:00:00:0C\nSSID:   x_nomap\nSIGNAL: 80\n",
    "IN-USE  BSSID              SSID  MODE   BAND     CHAN  RATE     SIGNAL  BARS\n*       02:00:00:00:00:0A  咖啡  Infra  2.4 GHz  6     54 Mo/s  50      ▂▄__\n",
    "BSSID              SSID              SIGNAL  CHAN\n02:00:00:00:00:0A  我的家庭网络无线  50      11\n",
    "=====\nWLAN\n=====\nBSSID              SSID     КАНАЛ  СКОРОСТЬ   СИГНАЛ\n-------\n02:00:00:00:00:0A  Cafe -5  6      54 Мбит/с  50\n",
    "BSSID              CHAN  SIGNAL\n02:00:00:00:00:0A  6     50\n",
    r#"[{"bssid": "02:00:00:00:00:0a", "rssi": -70, "timestamp": 50000000}, {"bssid": "02:00:00:00:00:0b", "rssi": -40, "timestamp": 9000000}]"#,
    "{\n  \"readings\": {\n    \"02:00:00:00:00:0a\": -70,\n    \"other\": 0\n  }\n}\n",
    "// exported\n# by hand\n{\"readings\": {\"02:00:00:00:00:0a\": \"-70\"}}\n# end\n",
    r#"{"readings": {"02-00-00-00-00-0A": -70, "other": 100, "another": null, "FF:FF:FF:FF:FF:FF": -30, "b": 127}}"#,
];

fn expected() -> [(String, f32); 1] {
    [("02:00:00:00:00:0a".to_owned(), -70.0)]
}

#[test]
fn each_scanner_gives_dbm_by_its_own_rule_with_or_without_a_prompt_above() {
    for text in OUTPUTS {
        for prompt in [
            "",
            "[me@host ~]$ nmcli -f BSSID,SIGNAL dev wifi\n",
            "C:\\Users\\me>netsh wlan show networks\r\n",
        ] {
            assert_eq!(readings(&format!("{prompt}{text}")), expected(), "{prompt}{text}");
        }
    }
}

#[test]
fn two_adapters_are_one_scan() {
    let all = IW.replace("10500", "5");
    assert_eq!(readings(&(all.clone() + &all.replace("wlan0", "wlan1"))), readings(&all));
    for text in [2, 3, 4, 7, 8, 10, 11, 14].map(|number| OUTPUTS[number]) {
        assert_eq!(
            readings(&format!("{text}\n{}", text.replace("wlan0", "wlan1"))),
            expected(),
            "{text}"
        );
    }
}

#[test]
fn output_without_a_scan_is_an_error_that_names_the_cause() {
    for (text, cause) in [
        (
            "Netzwerkshellbefehle benötigen eine Standortberechtigung.\nstart ms-settings:privacy-location\n",
            "location permission",
        ),
        (
            "  SSID BSSID             RSSI CHANNEL HT CC\n  home                   -70  6       Y  --\n",
            "location permission",
        ),
        (
            "WIFI\n    SSID                 : <redacted>\n    BSSID                : <redacted>\n",
            "location permission",
        ),
        ("BSS 02:00:00:00:00:0a(on wlan0)\n\tsignal: 60/100\n", "has a strength in dBm"),
        ("+CWLAP:(3,\"a\",-70,6)\n", "no address"),
        ("bssid,rssi\n", "no scans"),
        ("wlan0     No scan results\n", ""),
        ("command failed: Operation not permitted (-1)\n", ""),
    ] {
        assert!(table(text).unwrap_err().to_string().contains(cause), "{text}");
    }
}

#[test]
fn endless_comments_in_json_lines_are_refused() {
    let text = format!("{{\"readings\": {{}}}}\n{}", "#\n".repeat(2_000_001));
    assert!(table(&text).unwrap_err().to_string().contains("the limit"));
}

#[test]
fn two_scans_of_iw_are_not_taken_for_one() {
    let scan = IW.replace("10500", "5");
    assert_eq!(readings(&scan).len(), 2);
    assert!(table(&scan.repeat(2)).unwrap_err().to_string().contains("several scans"));
}

#[test]
fn a_number_that_may_be_a_channel_is_not_taken_for_the_signal() {
    for text in [
        "02\\:00\\:00\\:00\\:00\\:0A:11\n",
        "02\\:00\\:00\\:00\\:00\\:0A:6:64\n",
        "SSID  SIGNAL\nhome  70\n",
    ] {
        assert!(table(text).unwrap_err().to_string().contains("nmcli --mode multiline"), "{text}");
    }
}

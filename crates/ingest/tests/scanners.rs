//! Scanner output, and the survey that `record` builds from it.

use survey::{Point, label};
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

#[test]
fn each_scanner_gives_dbm_by_its_own_rule_without_stale_or_opted_out_networks() {
    for text in [
        IW,
        // netsh: 60% is −70 dBm.
        "Nom de l'interface\u{a0}: Wi-Fi\r\nSSID 1\u{a0}: secret\r\n  BSSID 1 : 02:00:00:00:00:0a\r\n    Signal : 60\u{a0}%\r\n    Utilisation : 9 (3 %)\r\n\
         SSID 2 : private_nomap\r\n  BSSID 1 : 02:00:00:00:00:0c\r\n    Sinyal : %90\r\n",
        // nmcli: 50% is −70 dBm.
        "*:02\\:00\\:00\\:00\\:00\\:0A:a\\: b:Infra:6:54 Mbit/s:50:▂▄__:WPA2\n :02\\:00\\:00\\:00\\:00\\:0C:x_nomap:Infra:36:54 Mbit/s:64:▂▄▆_:\n",
        "02\\:00\\:00\\:00\\:00\\:0A:50\n02\\:00\\:00\\:00\\:00\\:0A:31\n",
        "BSSID:  02:00:00:00:00:0A\nSSID:   --\nSIGNAL: 50\nBSSID:  02:00:00:00:00:0C\nSSID:   x_nomap\nSIGNAL: 80\n",
        "IN-USE  BSSID              SSID  MODE   CHAN  RATE       SIGNAL  BARS\n*       02:00:00:00:00:0A  咖啡  Infra  6     54 Mbit/s  50      ▂▄__\n",
        "=====\nWLAN\n=====\nBSSID              SSID     KAN  RATE       SIGNAL\n-------\n02:00:00:00:00:0A  Cafe -5  6    54 Mbit/s  50\n",
        "{\n  \"readings\": {\n    \"02:00:00:00:00:0a\": -70,\n    \"other\": 0\n  }\n}\n",
        "BSSID              CHAN  SIGNAL\n02:00:00:00:00:0A  6     50\n",
        r#"[{"bssid": "02:00:00:00:00:0a", "rssi": -70, "timestamp": 50000000}, {"bssid": "02:00:00:00:00:0b", "rssi": -40, "timestamp": 9000000}]"#,
        "// exported\n# by hand\n{\"readings\": {\"02:00:00:00:00:0a\": \"-70\"}}\n# end\n",
        r#"{"readings": {"02-00-00-00-00-0A": -70, "other": 100, "another": null}}"#,
    ] {
        assert_eq!(readings(text), [("02:00:00:00:00:0a".to_owned(), -70.0)], "{text}");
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
        "BSSID              SSID              SIGNAL  CHAN\n02:00:00:00:00:0A  我的家庭网络无线  70      11\n",
    ] {
        assert!(table(text).unwrap_err().to_string().contains("nmcli --mode multiline"), "{text}");
    }
}

#[test]
fn recording_from_many_threads_loses_nothing_and_keeps_no_network_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("survey.csv");
    let place = |x: u32| Annotation {
        position: Point::new(x.into(), -2.5),
        degrees: false,
        room: label("=hall, east"),
        ..Annotation::default()
    };
    std::thread::scope(|scope| {
        for x in 0..16 {
            let (path, place) = (&path, place(x));
            scope.spawn(move || record(path, &table(IW).unwrap(), &place).unwrap());
        }
    });
    let survey =
        read(&Source::File(path.clone()), &Options::default()).unwrap().into_survey().unwrap();
    assert_eq!((survey.records.len(), survey.places().len()), (16, 16));
    assert_eq!(survey.records[0].room, label("=hall, east"));
    let before = std::fs::read_to_string(&path).unwrap();
    assert!(!before.contains("secret"));

    assert!(
        record(&path, &table("[]").unwrap(), &place(1))
            .unwrap_err()
            .to_string()
            .contains("heard nothing")
    );
    assert!(record(&path, &table(IW).unwrap(), &Annotation { degrees: true, ..place(1) }).is_err());
    assert_eq!(std::fs::read_to_string(&path).unwrap(), before);
}

#[test]
fn recording_follows_a_survey_that_a_spreadsheet_saved_again() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("survey.csv");
    std::fs::write(&path, "\u{feff}RSSI;AP;Y;X;Scan;note\r\n-50;a;1,5;2;7;door").unwrap();
    let place = Annotation { position: Point::new(3.125, 4.0), ..Annotation::default() };
    let survey = record(&path, &table(IW).unwrap(), &place).unwrap();
    assert_eq!(survey.positions(), [Point::new(2.0, 1.5), place.position]);
    assert!(
        std::fs::read_to_string(&path).unwrap().ends_with("\n-70;02:00:00:00:00:0a;4;3,125;8;\r\n")
    );

    for (old, new) in [("1.5;2;7;a;-50", "3.125;4;"), ("1,5\t2\t7\ta\t-50", "3,125\t4\t")] {
        let header = ["x", "y", "scan", "ap", "rssi"].join(&old[3..4]);
        std::fs::write(&path, format!("{header}\n{old}\n")).unwrap();
        record(&path, &table(IW).unwrap(), &place).unwrap();
        assert!(std::fs::read_to_string(&path).unwrap().contains(new));
    }

    std::fs::write(&path, "x,y,AP1\n1,2,-40\n").unwrap();
    assert!(record(&path, &table(IW).unwrap(), &place).is_err());
}

#[test]
fn a_scan_from_the_scanners_cache_is_not_recorded_at_another_place() {
    let folder = tempfile::tempdir().unwrap();
    let record = |file: &str, readings: usize, x: f64| {
        let scan: String = (0..readings)
            .map(|ap| format!("BSS 02:00:00:00:00:1{ap}(on w)\n\tsignal: -6{ap} dBm\n"))
            .collect();
        let annotation = Annotation {
            position: Point::new(x, 48.0),
            degrees: file == "degrees",
            ..Annotation::default()
        };
        record(&folder.path().join(file), &table(&scan).unwrap(), &annotation)
            .map(|survey| survey.records.len())
    };
    for file in ["plane", "degrees"] {
        assert_eq!([record(file, 5, 1.0), record(file, 5, 1.0)], [Ok(1), Ok(2)]);
        assert!(record(file, 5, 1.5).unwrap_err().to_string().contains("cache"));
        assert_eq!([record(file, 4, 1.5), record(file, 4, 1.6)], [Ok(3), Ok(4)]);
    }
}

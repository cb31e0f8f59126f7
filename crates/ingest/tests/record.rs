//! The survey that `record` builds, whatever interrupts it.

use std::path::Path;

use survey::{Point, Recording, label};
use zoomloc_ingest::*;

const IW: &str = "BSS 02:00:00:00:00:0a(on wlan0)\n\tsignal: -70.00 dBm\n\tSSID: secret\n";

fn table(text: &str) -> Result<Table, Error> {
    read(&Source::Bytes { name: "scan".into(), bytes: text.into() }, &Options::default())
}

fn stored(path: &Path) -> Result<Recording, Error> {
    Ok(read(&Source::File(path.into()), &Options::default())?.recording)
}

#[test]
fn recording_from_many_threads_loses_nothing_and_keeps_no_network_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("survey.csv");
    let place = |x: u32| Annotation {
        position: Some(Point::new(x.into(), -2.5)),
        degrees: false,
        room: label("=hall, east"),
        ..Annotation::default()
    };
    std::thread::scope(|scope| {
        for x in 0..16 {
            let path = &path;
            let place = place(x);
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
    let place = Annotation { position: Some(Point::new(3.125, 4.0)), ..Annotation::default() };
    let survey =
        record(&path, &table(IW).unwrap(), &place).unwrap().survey.unwrap().into_survey().unwrap();
    assert_eq!(survey.positions(), [Point::new(2.0, 1.5), place.position.unwrap()]);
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
            position: Some(Point::new(x, 48.0)),
            degrees: file == "degrees",
            ..Annotation::default()
        };
        record(&folder.path().join(file), &table(&scan).unwrap(), &annotation)
            .map(|recorded| recorded.id)
    };
    for file in ["plane", "degrees"] {
        assert_eq!([record(file, 5, 1.0), record(file, 5, 1.0)], [Ok(1), Ok(2)]);
        assert!(record(file, 5, 1.5).unwrap_err().to_string().contains("cache"));
        assert_eq!([record(file, 4, 1.5), record(file, 4, 1.6)], [Ok(3), Ok(4)]);
    }
}

#[test]
fn a_scan_that_was_cut_off_at_any_byte_is_never_read_and_the_next_takes_its_place() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("survey.csv");
    let place = Annotation {
        position: Some(Point::new(1.0, 2.0)),
        room: label("a, b"),
        ..Annotation::default()
    };
    let scan = table(r#"{"time": 5, "readings": {"a": -71, "b": -100, "c": -45}}"#).unwrap();
    let add = || record(&path, &scan, &place).map(|_| std::fs::read(&path).unwrap());
    let one = add().unwrap();
    let before = stored(&path).unwrap();
    let two = add().unwrap();
    let mut torn = two.clone();
    torn[one.len()] = 0x18;
    for length in one.len()..=two.len() {
        std::fs::write(&path, &torn[..length]).unwrap();
        assert_eq!(stored(&path).unwrap(), before);
        assert!(add().unwrap() == two);
    }
    // Rows that someone put after it are not thrown away with it.
    std::fs::write(&path, [&torn[..], b"9,5,0,0,,,,,a,-50\n9,5,0,0,,,,,b,-50\n"].concat()).unwrap();
    assert!(stored(&path).unwrap_err().to_string().contains("line 5: the file was changed"));
    // Nor is it read once a spreadsheet has put a column in front.
    let lines = String::from_utf8_lossy(&torn)
        .lines()
        .map(|line| format!("n,{line}\n"))
        .collect::<String>();
    assert!(table(&lines).unwrap_err().to_string().contains("line 5: the file was changed"));
    assert!(add().is_err());
}

#[test]
fn a_large_survey_is_added_to_in_place_without_being_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("survey.csv");
    let link = folder.path().join("link");
    let row = |id: usize| {
        format!("{id},{},0,AP1,{}\n", id % 50, if id == 20_000 { "unread" } else { "-50" })
    };
    let before = "scan,x,y,ap,rssi\n".to_owned() + &(1..=100_000).map(row).collect::<String>();
    std::fs::write(&path, &before).unwrap();
    std::fs::hard_link(&path, &link).unwrap();
    let place = Annotation { position: Some(Point::new(1.0, 2.0)), ..Annotation::default() };
    assert_eq!(record(&path, &table(IW).unwrap(), &place).unwrap().id, 100_001);
    assert!(
        std::fs::read_to_string(link).unwrap() == before + "100001,1,2,02:00:00:00:00:0a,-70\n"
    );
}

//! Any bytes as a survey, under options that the input's length picks; as its predictions; as a world file; and
//! under the headers of packets and of motion.

#![no_main]

use ingest::{Options, Source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let columns = ["x,y,_,floor", "time,lat,lon,ap,rssi"].get(bytes.len() % 8);
    let options = Options {
        columns: columns.map(|list| Options::parse_columns(list).unwrap()),
        aps: (bytes.len() % 8 == 2).then(|| Options::parse_aps("*").unwrap()),
        ..Options::default()
    };
    let source = Source::Bytes { name: "table".into(), bytes: bytes.into() };
    locator::survey::Plan::parse_world(&String::from_utf8_lossy(bytes)).ok();
    let under = |header: &str| Source::Bytes {
        name: "table".into(),
        bytes: [header.as_bytes(), bytes].concat(),
    };
    let packets = ingest::read(
        &under("time,device,receiver,rssi,room\n1,a,b,-50,hall\n"),
        &Options::default(),
    );
    let motion = ingest::Motion::read(&under(
        "time,ax,ay,az,qx,qy,qz\n1,0,0,9.8,0,0,0\n1.1,0,0,9.8,0,0,0\n",
    ));
    if let (Ok(mut motion), Ok(mut table)) =
        (motion, packets.or_else(|_| ingest::read(&under("time,AP1\n2,-5\n1,-9\n#"), &options)))
    {
        motion.attach(&mut table).ok();
    }
    if let Ok(table) = ingest::read(&source, &options) {
        ingest::read_predictions(&source, &table).ok();
        for record in &table.recording.observations {
            assert!(record.truth.position.is_none_or(|position| position.is_finite()));
            for reading in record.scan.readings() {
                assert!(
                    reading.dbm <= 0.0
                        && (reading.ap as usize) < table.recording.access_points.len()
                );
            }
        }
    }
});

//! Any numbers as a device's times, sensors and readings, as an app may pass them. No answer may hold a NaN.

#![no_main]

use std::sync::LazyLock;

use locator::survey::{Sample, Time};
use locator::{Query, Runtime, Tracker};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Runtime::from_bytes(include_bytes!("../../tests/fixtures/format-3/export.model")).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut tracker = Tracker::default();
    let mut seconds = 0.0;
    for &[kind, pause, a, b, c, d] in bytes.as_chunks().0.iter().take(200) {
        let [pause, a, b, c, d] = [pause, a, b, c, d].map(|byte| f64::from(byte as i8));
        seconds +=
            if kind & 4 == 0 { pause.abs() / 400.0 } else { pause.powi(i32::from(kind >> 5)) };
        if kind & 1 == 0 {
            Sample::new(seconds, &[0.0, 0.0, a], &[b / 128.0, c / 128.0, d / 128.0])
                .into_iter()
                .for_each(|sample| _ = tracker.sense(sample));
            continue;
        }
        let names = RUNTIME.conventions.access_points.names().iter().skip(usize::from(kind >> 3));
        let readings =
            names.zip([a, b, c, d].map(|dbm| -dbm.abs() as f32)).filter(|_| kind & 2 == 0);
        let mut scan = RUNTIME.conventions.scan(readings).unwrap();
        scan.tags.time = Some(Time::at(seconds));
        let fix = match RUNTIME.track(&mut tracker, &scan, seconds, Query::default()) {
            Err(error) if error.to_string().contains("same clock") => continue,
            fix => fix.unwrap(),
        };
        assert!(
            fix.position.is_none_or(|at| at.is_finite()) && fix.radius.is_none_or(f64::is_finite)
        );
    }
});

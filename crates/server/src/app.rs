//! All that a running server holds, and what it does between requests.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use locator::{Fix, Query};
use serde_json::{Map, Value};
use survey::Scan;

use crate::failure::Failure;
use crate::jobs::Jobs;
use crate::live::{Devices, DriftMonitor};
use crate::metrics::Metrics;
use crate::models::{Served, Slot};
use crate::mqtt::Publisher;
use crate::site::SiteFolder;
use crate::{Limits, Models, ReadScan, Setup};

/// How often files and clocks are looked at.
const TICK: Duration = Duration::from_millis(500);

pub(crate) type Shared = axum::extract::State<Arc<App>>;
/// Access points' names, and dBm.
pub(crate) type Readings = Vec<(String, f32)>;

pub(crate) struct App {
    pub token: Option<String>,
    pub read_scan: ReadScan,
    pub limits: Limits,
    pub note: fn(&str),
    pub models: Slot,
    pub site: Option<SiteFolder>,
    pub jobs: Jobs,
    pub devices: Devices,
    pub drift: DriftMonitor,
    pub metrics: Metrics,
    publisher: Option<Publisher>,
}

impl App {
    pub fn start(
        Setup { models, token, read_scan, limits, broker, note }: Setup,
    ) -> io::Result<Arc<Self>> {
        let (models, site) = match models {
            Models::One { model, test, file } => {
                (Slot::of(*model, test.map(|test| *test), file, limits)?, None)
            }
            Models::Site { folder, read_surveys } => {
                let named = |error: io::Error| {
                    io::Error::new(error.kind(), format!("{}: {error}", folder.display()))
                };
                let site = SiteFolder::open(&folder, read_surveys).map_err(named)?;
                (Slot::in_site(&site, limits, note), Some(site))
            }
        };
        let (jobs, devices, publisher) = (
            Jobs::new()?,
            Devices::new(limits.devices),
            broker.map(|broker| Publisher::start(broker, limits.idle, note)),
        );
        let (drift, metrics) = Default::default();
        let app = Arc::new(Self {
            token,
            read_scan,
            limits,
            note,
            models,
            site,
            jobs,
            devices,
            drift,
            metrics,
            publisher,
        });
        every(&app, TICK.min(limits.idle / 4).max(Duration::from_millis(1)), |app| {
            app.devices.forget_after(app.limits.idle);
            app.models
                .current()
                .iter()
                .for_each(|served| served.trackers.forget_after(app.limits.idle));
            app.models.reload(false, app.site.as_ref(), app.note);
        });
        every(&app, TICK, |app| {
            app.models.current().iter().for_each(|served| app.drift.look(served))
        });
        Ok(app)
    }

    /// Answers a scan, with its device's other scans if it has a name to be `tracked` under.
    pub fn answer(
        &self,
        served: &Served,
        scan: &Scan,
        tracked: Option<String>,
        query: Query,
    ) -> Result<(Fix, Map<String, Value>), Failure> {
        let (model, device) =
            (&served.model, scan.tags.device.as_deref().filter(|_| tracked.is_some()));
        let fix = match tracked {
            Some(name) => served.trackers.track(model, name, scan, query)?,
            None => model.locate(scan, query)?,
        };
        self.metrics.count(fix.status);
        let row = model.row(&fix, query);
        let recent = device.filter(|device| self.devices.answered(device, model, &fix, &row));
        if let Some((publisher, device)) = self.publisher.as_ref().zip(recent) {
            publisher.publish(
                device,
                &row,
                model.frame().metres_per_unit(fix.position.unwrap_or_default()),
            );
        }
        Ok((fix, row))
    }
}

/// Does `work` on a thread of its own, for as long as the `app` lives.
fn every(app: &Arc<App>, pause: Duration, work: fn(&App)) {
    let alive = Arc::downgrade(app);
    std::thread::spawn(move || {
        while alive.upgrade().map(|app| work(&app)).is_some() {
            std::thread::sleep(pause);
        }
    });
}

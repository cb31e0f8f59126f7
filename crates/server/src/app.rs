//! All that a running server holds, and what it does between requests.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use locator::{Fix, Query};
use serde_json::{Map, Value};
use site::Site;
use survey::{Sample, Scan};

use crate::failure::Failure;
use crate::jobs::Jobs;
use crate::live::receivers::{Receivers, id};
use crate::live::{Devices, DriftMonitor};
use crate::metrics::Metrics;
use crate::models::{Served, Slot};
use crate::mqtt::mailbox::Mailbox;
use crate::rate::Rate;
use crate::shared::locked;
use crate::{Limits, Models, Outlets, ReadScan, Service};

/// How often files and clocks are looked at.
const TICK: Duration = Duration::from_millis(500);

pub(crate) type Shared = axum::extract::State<Arc<App>>;

pub(crate) struct App {
    pub token: Option<String>,
    pub read_scan: ReadScan,
    pub limits: Limits,
    pub models: Slot,
    pub jobs: Arc<Jobs>,
    pub devices: Devices,
    pub drift: DriftMonitor,
    pub metrics: Metrics,
    pub rate: Rate,
    pub receivers: Mutex<Receivers>,
    /// Held while packets become scans and those are taken.
    pub hearing: Mutex<()>,
    /// If there is a broker.
    pub mailbox: Option<Arc<Mailbox>>,
}

impl App {
    pub fn start(service: Service<impl Into<Models>>, outlets: &Outlets) -> io::Result<Arc<Self>> {
        let Service { model, test, token, read_scan, limits } = service;
        let Outlets { broker, note } = outlets;
        let app = Arc::new(Self {
            token,
            read_scan,
            limits,
            models: Slot::new(model.into(), test, limits.devices, *note)?,
            jobs: Jobs::new()?.into(),
            devices: Devices::new(limits.devices),
            drift: DriftMonitor::default(),
            metrics: Metrics::default(),
            rate: Rate::default(),
            receivers: Mutex::default(),
            hearing: Mutex::default(),
            mailbox: broker.is_some().then(Arc::default),
        });
        let following =
            app.models.site.as_ref().map(Site::following).transpose()?.unwrap_or_default();
        locked(&app.receivers).window = app.model_window().or(following.window);
        for (device, name) in &following.devices {
            app.follow(device, Some(name), false)
                .map_err(|failure| io::Error::other(failure.message))?;
        }
        // A scan that cannot be stored leaves its visit waiting, which the page shows.
        every(&app, TICK / 2, |app| _ = app.hear_silence());
        every(&app, TICK.min(limits.idle / 4).max(Duration::from_millis(1)), |app| {
            app.devices.forget_after(app.limits.idle);
            if let Some(served) = app.models.current() {
                served.trackers.forget_after(app.limits.idle);
            }
            app.models.reload(false);
        });
        every(&app, TICK, |app| {
            app.models.current().iter().for_each(|served| app.drift.look(served))
        });
        Ok(app)
    }

    pub fn site(&self) -> Result<&Site, Failure> {
        self.models.site.as_ref().ok_or_else(|| Failure::not_found("This server has no site"))
    }

    /// Forgets all that is remembered of a `device`, ends its visit, and stops following it.
    pub fn forget(&self, device: &str) -> Result<(), Failure> {
        let followed = locked(&self.receivers).name_of(&id(device));
        let name = followed.as_deref().unwrap_or(device).trim().to_lowercase();
        self.unfollow(&name)?;
        self.forget_name(&name);
        Ok(())
    }

    /// Forgets the answers that were given under a `name` in lower case, and ends its visit.
    pub fn forget_name(&self, name: &str) {
        let _no_scan_meanwhile = locked(&self.hearing);
        self.devices.forget(name);
        if let Some(served) = self.models.current() {
            served.trackers.forget(|tracked| tracked.split('\0').next() == Some(name));
        }
        self.models.site.iter().for_each(|site| site.end(|other, _| other == name));
        self.mailbox.iter().for_each(|mailbox| mailbox.forget(name));
    }

    /// Answers a scan, with its device's other scans and `motion` if it has a name to be `tracked` under.
    pub fn answer(
        &self,
        served: &Served,
        scan: &Scan,
        tracked: Option<String>,
        motion: &[Sample],
        query: Query,
    ) -> Result<(Fix, Map<String, Value>), Failure> {
        let model = &served.model;
        let device = scan.tags.device.as_deref().filter(|_| tracked.is_some());
        let fix = match tracked {
            Some(name) => served.trackers.track(model, name, motion, scan, query)?,
            None => model.locate(scan, query)?,
        };
        self.metrics.count(fix.status);
        let row = model.runtime.row(&fix, query);
        let recent = device.filter(|device| self.devices.answered(device, model, &fix, &row));
        if let Some((mailbox, device)) = self.mailbox.as_ref().zip(recent) {
            mailbox.publish(
                device,
                &row,
                model.runtime.frame().metres_per_unit(fix.position.unwrap_or_default()),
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

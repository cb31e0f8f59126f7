use std::path::Path;
use std::sync::{Arc, OnceLock};

use runtime::{PackedSurvey, Runtime};
use survey::{Anchor, Frame, Plan, Survey};

use crate::{Error, Report, Settings};

/// A trained and calibrated method, with what it was trained on. [`train`](crate::train()) makes one, and its
/// clones share all that is large.
#[derive(Clone)]
pub struct Model {
    /// What answers.
    pub runtime: Runtime,
    /// What it was trained with.
    pub settings: Settings,
    /// What training said about it.
    pub report: Report,
    /// Its floor plans, which play no part in its answers.
    pub plans: Vec<Plan>,
    /// The format of the file that it was opened from. It is always saved in the newest.
    pub format: u32,
    /// What it learned from: its survey, and then each scan that healing has changed, as it was heard.
    pub(crate) packed: Arc<PackedSurvey>,
    /// The survey as it was heard, if `packed` has been healed.
    pub(crate) original: Option<Arc<PackedSurvey>>,
    /// The model that names its rooms, if that is another.
    pub(crate) rooms: Option<Arc<Model>>,
    pub(crate) readers: store::Readers,
    unpacked: Arc<OnceLock<Survey>>,
}

impl Model {
    pub(crate) fn new(
        runtime: Runtime,
        packed: PackedSurvey,
        settings: Settings,
        report: Report,
    ) -> Self {
        Self {
            runtime,
            settings,
            report,
            plans: Vec::new(),
            format: store::FORMAT,
            packed: packed.into(),
            original: None,
            rooms: None,
            readers: store::Readers::default(),
            unpacked: Arc::default(),
        }
    }

    /// What it was trained on, without devices and times. The first call unpacks it.
    pub fn survey(&self) -> &Survey {
        self.unpacked.get_or_init(|| {
            let mut survey = self.packed.unpack(&self.runtime.conventions);
            survey.records.truncate(self.original.as_ref().unwrap_or(&self.packed).scans());
            survey
        })
    }

    /// All that was surveyed, as it was heard. It differs from [`Self::survey`] once the model has been healed.
    pub fn original(&self) -> Survey {
        self.original.as_ref().unwrap_or(&self.packed).unpack(&self.runtime.conventions)
    }

    /// Whether it has been healed, or was trained on an older survey and a newer one that outdates it.
    pub fn is_healed(&self) -> bool {
        self.original.is_some()
    }

    /// The same model with its x and y put on the Earth by [`Frame::anchored`], or taken off it if there are no
    /// `anchors`. One whose survey is in degrees, or has no positions, stays as it is.
    pub fn anchored(mut self, anchors: &[Anchor]) -> Result<Self, Error> {
        let is_plane = matches!(self.runtime.frame(), Frame::Plane | Frame::Anchored { .. });
        if is_plane && self.runtime.layout().has_positions() {
            let frame = if anchors.is_empty() { Frame::Plane } else { Frame::anchored(anchors)? };
            self.runtime.conventions.frame = frame;
            self.runtime.conventions.off_the_earth.clear();
            self.unpacked = Arc::default();
        }
        Ok(self)
    }

    /// The same model of positions, which takes its rooms from a model of `rooms`. That one is given only the access
    /// points that this one has names for.
    pub fn with_rooms(mut self, rooms: Self) -> Self {
        self.runtime = self.runtime.with_rooms(rooms.runtime.clone());
        self.report.held_out.rooms = rooms.report.held_out.rooms.clone();
        self.rooms = Some(rooms.into());
        self
    }

    /// The same model with no more of its survey than its answers need, and without its plans. It cannot be healed.
    pub fn export(&self) -> Self {
        let mut export = Self { plans: Vec::new(), original: None, ..self.clone() };
        if !std::mem::replace(&mut export.report.is_export, true) {
            let learned = self.packed.unpack(&self.runtime.conventions);
            export.packed = PackedSurvey::new(&self.runtime.needed_of(&learned)).into();
            export.unpacked = Arc::default();
            export.report.forget_the_survey();
        }
        export.rooms = self.rooms.as_ref().map(|rooms| rooms.export().into());
        export
    }

    /// That model of rooms.
    pub fn rooms_apart(&self) -> Option<&Self> {
        self.rooms.as_deref()
    }

    /// The same model, which [`Self::save`] makes no more readable than any of these files. A model reveals
    /// its survey.
    pub fn as_private_as(mut self, files: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.readers = self.readers.and(files);
        self
    }
}

//! Answers the scans of `locate` as they arrive: a pipe gives them one at a time, and a file all at once.

use std::io::Write;

use anyhow::{Context, Result};
use ingest::Table;
use locator::{Belief, Fix, Model, Query, Status, Trackers, Tracking};
use survey::{Label, Observation, Scan};
use terminal::console::note;

use crate::figures::answers::MOST_SEARCHES;
use crate::rows::Rows;

/// Scans located at a time, so that output starts early and paths do not pile up.
const BATCH: usize = 4096;
/// The most walks and devices that are followed at a time on a pipe.
const SEQUENCES: usize = 100_000;

pub struct Answers<'a> {
    model: &'a Model,
    tracking: Tracking,
    query: Query,
    trackers: Trackers<(Label, Label)>,
    /// What smoothing holds back until the input ends.
    waiting: Vec<Scan>,
    /// For each line that could not be read, its place among those.
    pub unreadable: Vec<usize>,
    pub rows: Rows<'a>,
    pub is_printed: bool,
    pub drawn: Option<Drawn>,
}

/// What is kept for a figure.
#[derive(Default)]
pub struct Drawn {
    /// Their tags alone.
    pub scans: Vec<Observation>,
    pub fixes: Vec<Fix>,
    pub beliefs: Vec<Belief>,
}

impl<'a> Answers<'a> {
    pub fn new(model: &'a Model, rows: Rows<'a>, tracking: Tracking, query: Query) -> Self {
        Self {
            model,
            tracking,
            query,
            trackers: Trackers::new(SEQUENCES),
            waiting: Vec::new(),
            unreadable: Vec::new(),
            rows,
            is_printed: true,
            drawn: None,
        }
    }

    pub fn add(&mut self, Table { name, recording, .. }: &Table) -> Result<()> {
        let conventions = &self.model.runtime.conventions;
        let scans =
            conventions.scans(&recording.access_points, recording.scans()).context(name.clone())?;
        let known = conventions.access_points.len() as u32;
        if scans.len() > 1
            && scans.iter().flat_map(Scan::readings).all(|reading| reading.ap >= known)
        {
            note(format_args!("note: {name}: no scan heard an access point that the model knows"));
        }
        self.rows.begin(recording)?;
        match (self.tracking, &scans[..]) {
            (Tracking::Off, _) => scans.chunks(BATCH).try_for_each(|batch| self.answer(batch))?,
            (Tracking::Track, [scan]) => {
                let sequence = (scan.tags.device.clone(), scan.tags.walk.clone());
                let fix = self.trackers.track(self.model, sequence, &[], scan, self.query)?;
                self.give(&scans, vec![fix])?;
            }
            (Tracking::Track, _) => self.answer(&scans)?,
            (Tracking::Smooth, _) => self.waiting.extend(scans),
        }
        Ok(())
    }

    /// A line that could not be read keeps its row, as a scan that heard nothing.
    pub fn add_unreadable(&mut self) -> Result<()> {
        self.unreadable.push(self.waiting.len());
        if self.tracking == Tracking::Smooth {
            self.waiting.push(Scan::default());
            return Ok(());
        }
        self.give(&[Scan::default()], vec![Fix { status: Status::Invalid, ..Fix::default() }])
    }

    pub fn end(&mut self) -> Result<()> {
        if self.tracking == Tracking::Smooth {
            let scans = std::mem::take(&mut self.waiting);
            let mut fixes = self.model.locate_along(&scans, self.tracking, self.query)?;
            self.unreadable.iter().for_each(|&line| fixes[line].status = Status::Invalid);
            self.give(&scans, fixes)?;
        }
        self.rows.end()?;
        self.flush()
    }

    fn answer(&mut self, scans: &[Scan]) -> Result<()> {
        self.give(scans, self.model.locate_along(scans, self.tracking, self.query)?)
    }

    fn give(&mut self, scans: &[Scan], fixes: Vec<Fix>) -> Result<()> {
        for (scan, fix) in scans.iter().zip(fixes) {
            self.rows.push(&fix, &scan.tags)?;
            let Some(drawn) = &mut self.drawn else { continue };
            if drawn.beliefs.len() < MOST_SEARCHES {
                drawn.beliefs.extend(self.model.belief(scan)?);
            }
            drawn.scans.push(Observation { scan: scan.with([]), ..Observation::default() });
            drawn.fixes.push(fix);
        }
        self.flush()
    }

    fn flush(&mut self) -> Result<()> {
        if self.is_printed {
            std::io::stdout().write_all(&std::mem::take(&mut self.rows.text))?;
        }
        Ok(())
    }
}

//! Tells a dead receiver from one that does not hear a device: a live one goes on hearing others.

use std::sync::Arc;

use crate::AccessPoints;

/// A receiver is silent once it has heard nothing for this many seconds, or for this many windows.
const SILENCE: f64 = 30.0;
const SILENT_WINDOWS: f64 = 3.0;

/// When a receiver last heard a device, and a number that stands for the device.
type Heard = Option<(f64, u64)>;

/// When each receiver last heard something.
#[derive(Clone, Debug, Default)]
pub struct Liveness {
    /// For each receiver, the last two different devices. The later is first.
    last: Vec<[Heard; 2]>,
    started: Option<f64>,
}

fn silence(window: f64) -> f64 {
    SILENCE.max(SILENT_WINDOWS * window)
}

impl Liveness {
    /// Notes that a `receiver` has heard a `device`.
    pub fn heard(&mut self, seconds: f64, receiver: u32, device: u64) {
        self.started.get_or_insert(seconds);
        self.last.resize(self.last.len().max(receiver as usize + 1), [None; 2]);
        let [latest, other] = &mut self.last[receiver as usize];
        if let Some(before) = latest.replace((seconds, device)).filter(|before| before.1 != device)
        {
            *other = Some(before);
        }
    }

    /// Notes that a `receiver` is known to have stopped.
    pub fn stopped(&mut self, receiver: u32) {
        self.last.get_mut(receiver as usize).into_iter().for_each(|last| *last = [None; 2]);
    }

    /// Whether a `receiver` has lately heard anything.
    pub fn is_alive(&self, receiver: u32, now: f64, window: f64) -> bool {
        let last = self.last.get(receiver as usize).and_then(|last| last[0]);
        last.is_some_and(|(seconds, _)| now - seconds < silence(window))
    }

    /// The `names` of the live receivers, for a scan of a `device`. `None` if that cannot be told, as it cannot
    /// where most receivers hear nothing but this device.
    pub fn alive(
        &self,
        device: u64,
        now: f64,
        window: f64,
        names: &AccessPoints,
    ) -> Option<Arc<[String]>> {
        self.started.filter(|started| now - started >= silence(window))?;
        let is_witness =
            |&(seconds, other): &(f64, u64)| other != device && now - seconds < silence(window);
        let alive: Vec<u32> = (0..self.last.len() as u32)
            .filter(|&receiver| self.is_alive(receiver, now, window))
            .collect();
        let witnessed = alive
            .iter()
            .filter(|&&receiver| self.last[receiver as usize].iter().flatten().any(is_witness));
        (2 * witnessed.count() > alive.len()).then(|| {
            alive.iter().map(|&receiver| names.names()[receiver as usize].clone()).collect()
        })
    }
}

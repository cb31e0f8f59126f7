use dqn::Entry;
use env::{Action, Search};
use runtime::paper::{Observer, Rules};
use survey::random::{Random, normal};
use survey::{Scan, Survey, Window};

use crate::{Error, Init, NoiseOn, Settings};

/// The site's side over the target's radius. Outside this range a search
/// would end before its first move, or need more than exploration ever gets right.
const PROPORTIONS: std::ops::RangeInclusive<f64> = 0.1..=10_000.0;

/// What the method takes from the training scans before it learns, and the noise that it learns under.
pub struct Site {
    settings: Settings,
    /// How a scan becomes a state, and where its search starts.
    pub observer: Observer,
}

impl Site {
    /// The site that `survey` covers.
    pub fn new(settings: &Settings, survey: &Survey) -> Result<Self, Error> {
        settings.validate()?;
        let side = survey.bounds().map_or(0.0, |bounds| bounds.width().max(bounds.height()));
        let target = settings.env.target_radius;
        if side > 0.0 && !PROPORTIONS.contains(&(side / target)) {
            return Err(Error::Units { side, target });
        }
        let rules = Rules {
            env: settings.env.clone(),
            rssi_unit: settings.rssi_unit,
            knn_start: (settings.init == Init::Knn)
                .then_some((settings.knn_k, settings.knn_radius)),
        };
        Ok(Self { settings: settings.clone(), observer: Observer::new(rules, survey)? })
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn network_widths(&self) -> Vec<usize> {
        self.settings.learner.widths(self.observer.state_width(), Action::ALL.len())
    }

    /// The first window for each of the training `survey`'s scans, none being its own neighbour.
    pub fn training_starts(&self, survey: &Survey) -> Vec<Window> {
        let estimates = match self.observer.knn() {
            Some(knn) => knn.leave_one_out(),
            None => vec![None; survey.records.len()],
        };
        estimates.into_iter().map(|estimate| self.observer.first_window(estimate)).collect()
    }

    /// The scan's part of a state, with fresh noise.
    pub fn noisy_rssi(&self, scan: &Scan, random: &mut Random) -> Vec<Entry> {
        let mut values = self.observer.rssi(scan);
        if self.settings.noise_on == NoiseOn::All {
            let silence =
                (0..self.observer.rssi_width() as u32).map(|input| (input, 0.0)).collect();
            let heard = std::mem::replace(&mut values, silence);
            heard.into_iter().for_each(|entry| values[entry.0 as usize] = entry);
        }
        let sigma = self.settings.noise as f32 / self.settings.rssi_unit as f32;
        values.iter_mut().for_each(|entry| entry.1 += sigma * normal(random));
        values
    }

    /// The state, with fresh noise on the RSSI.
    pub fn state(&self, scan: &Scan, search: &Search, random: &mut Random) -> Vec<Entry> {
        self.observer.state(self.noisy_rssi(scan, random), search)
    }
}

use dqn::Entry;
use env::{Action, Search};
use survey::random::{Random, normal};
use survey::{Point, Scan, Survey, Window};

use crate::{Error, Init, NoiseOn, Settings};

/// The site's side over the target's radius. Outside this range a search
/// would end before its first move, or need more than exploration ever gets right.
const PROPORTIONS: std::ops::RangeInclusive<f64> = 0.1..=10_000.0;

/// What the method takes from the training scans before it learns: how a scan becomes a state, and
/// where its search starts.
pub struct Site {
    settings: Settings,
    general: Window,
    /// The network's input for each access point that was heard in training.
    inputs: Vec<Option<u32>>,
    heard: u32,
    knn: Option<knn_init::Model>,
}

impl Site {
    /// The site that `survey` covers.
    pub fn new(settings: &Settings, survey: &Survey) -> Result<Self, Error> {
        settings.validate()?;
        let mut heard = 0;
        let mut next = || {
            heard += 1;
            heard - 1
        };
        let inputs = survey
            .places_hearing()
            .into_iter()
            .map(|places| (places > 0).then(&mut next))
            .collect();
        let bounds = survey.bounds().filter(|_| heard > 0).ok_or(knn_init::Error::Empty)?;
        let (side, target) = (bounds.width().max(bounds.height()), settings.env.target_radius);
        if side > 0.0 && !PROPORTIONS.contains(&(side / target)) {
            return Err(Error::Units { side, target });
        }
        let knn = knn_init::Settings { k: settings.knn_k, ..knn_init::Settings::paper() };
        let knn = (settings.init == Init::Knn).then(|| knn.fit_survey(survey)).transpose()?;
        Ok(Self {
            settings: settings.clone(),
            general: settings.env.general_window(bounds),
            inputs,
            heard,
            knn,
        })
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The window around the whole site.
    pub fn general(&self) -> Window {
        self.general
    }

    /// Values in a state that come from the scan.
    pub fn rssi_width(&self) -> usize {
        self.heard as usize
    }

    /// Values in a state.
    pub fn state_width(&self) -> usize {
        self.rssi_width() + self.settings.env.search_width()
    }

    pub(crate) fn network_widths(&self) -> Vec<usize> {
        self.settings.learner.widths(self.state_width(), Action::ALL.len())
    }

    /// The first window for a new scan.
    pub fn start(&self, scan: &Scan) -> Result<Window, Error> {
        Ok(self.around(self.knn.as_ref().map(|knn| knn.locate(scan)).transpose()?.flatten()))
    }

    /// The first window for each of the training `survey`'s scans, none being its own neighbour.
    pub fn training_starts(&self, survey: &Survey) -> Vec<Window> {
        match &self.knn {
            Some(knn) => {
                knn.leave_one_out().into_iter().map(|estimate| self.around(estimate)).collect()
            }
            None => vec![self.general; survey.records.len()],
        }
    }

    fn around(&self, estimate: Option<Point>) -> Window {
        let radius = self.settings.knn_radius.min(self.general.radius);
        estimate.map_or(self.general, |centre| Window::new(centre, radius))
    }

    /// The scan's part of a state. With a generator, it gets fresh noise.
    pub fn rssi(&self, scan: &Scan, noise: Option<&mut Random>) -> Vec<Entry> {
        let unit = self.settings.rssi_unit as f32;
        let mut values = Vec::with_capacity(scan.readings().len() + 3 + self.settings.env.history);
        for reading in scan.readings() {
            if let Some(&Some(input)) = self.inputs.get(reading.ap as usize) {
                values.push((input, reading.strength() / unit));
            }
        }
        if let Some(random) = noise {
            if self.settings.noise_on == NoiseOn::All {
                let heard = std::mem::replace(
                    &mut values,
                    (0..self.heard).map(|input| (input, 0.0)).collect(),
                );
                heard.into_iter().for_each(|entry| values[entry.0 as usize] = entry);
            }
            let sigma = self.settings.noise as f32 / unit;
            values.iter_mut().for_each(|entry| entry.1 += sigma * normal(random));
        }
        values
    }

    /// The state: the RSSI, the window and the recent actions.
    pub fn state(&self, scan: &Scan, search: &Search, noise: Option<&mut Random>) -> Vec<Entry> {
        let mut state = self.rssi(scan, noise);
        let seen = search.observe(&self.settings.env, self.general);
        state.extend(seen.map(|(index, value)| (self.heard + index as u32, value)));
        state
    }
}

use augment::Places;
use dqn::{Entry, Network, Rows, Scratch};
use env::Search;
use runtime::paper::{Observer, Rules, Senses};
use survey::random::{Random, normal};
use survey::{Scan, Survey, quantile};

use crate::{Error, Init, Lengths, Neighbours, NoiseOn, Settings};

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
        let mut settings = settings.clone();
        let is_by_hand =
            std::mem::replace(&mut settings.lengths, Lengths::Survey) == Lengths::Survey;
        if !is_by_hand {
            let usual =
                |places: Places| quantile(places.units, 0.5).map(|unit| unit.max(places.finest));
            let unit = Places::new(survey).and_then(usual).unwrap_or(1.0);
            settings.knn_radius *= unit;
            settings.env.target_radius *= unit;
        }
        let side = survey.bounds().map_or(0.0, |bounds| bounds.width().max(bounds.height()));
        let target = settings.env.target_radius;
        if is_by_hand && side > 0.0 && !PROPORTIONS.contains(&(side / target)) {
            return Err(Error::Units { side, target });
        }
        let rules = Rules {
            env: settings.env.clone(),
            rssi_unit: settings.rssi_unit,
            knn_start: (settings.init == Init::Knn)
                .then_some((settings.knn_k, settings.knn_radius)),
            among_places: settings.neighbours == Neighbours::Places,
            hints: settings.hints.clone(),
            beam: settings.beam,
        };
        Ok(Self { settings, observer: Observer::new(rules, survey)? })
    }

    /// The settings that it was made with, their radii in the survey's units.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn network_widths(&self) -> Vec<usize> {
        let actions = self.settings.env.moves.actions().len();
        self.settings.learner.widths(self.observer.state_width(), actions)
    }

    /// A scan's `rssi` with fresh noise, and with room for the rest of a state.
    pub fn noisy(&self, rssi: &[Entry], random: &mut Random) -> Vec<Entry> {
        let Settings { noise, noise_on, rssi_unit, env, hints, .. } = &self.settings;
        let mut values = Vec::with_capacity(rssi.len() + 6 + env.history + 3 * hints.len());
        if *noise_on == NoiseOn::All {
            values.extend((0..self.observer.rssi_width() as u32).map(|input| (input, 0.0)));
            rssi.iter().for_each(|&entry| values[entry.0 as usize] = entry);
        } else {
            values.extend_from_slice(rssi);
        }
        let sigma = *noise as f32 / *rssi_unit as f32;
        if sigma > 0.0 {
            values.iter_mut().for_each(|entry| entry.1 += sigma * normal(random));
        }
        values
    }

    /// The state, with fresh noise on the RSSI.
    pub fn state(&self, senses: &Senses, search: &Search, random: &mut Random) -> Vec<Entry> {
        self.observer.state(self.noisy(&senses.rssi, random), senses, search)
    }

    pub(crate) fn search(
        &self,
        network: &Network,
        scan: &Scan,
        resolution: f64,
    ) -> Result<Search, Error> {
        let mut scratch = Scratch::default();
        let values =
            |states: &Rows| Ok(self.settings.learner.values(network, states, &mut scratch)?);
        self.observer.search(scan, resolution, values)
    }
}

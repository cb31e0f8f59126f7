//! The regressor and the grid classifier that the paper's introduction argues against. They have the
//! agent's hidden layers, input, training noise, dropout, batch and learning rate.

use agent::{Settings, Site};
use nn::candle_core::{self, Tensor};
use nn::{Backend, Network, Rows, Scratch, Trainer};
use rand::seq::IndexedRandom;
use store::Archive;
use survey::random::stream;
use survey::{Point, Scan, Survey};

use crate::Error;
use crate::workspace::Workspace;

/// Passes over the training scans, for each of the agent's iterations.
const EPOCHS_PER_ITERATION: f64 = 0.4;
const NAMES: [&str; 2] = ["regressor", "classifier"];

/// Both networks.
pub(crate) struct Rivals {
    site: Site,
    /// The centre of each cell that holds a training scan. A cell is as large as the agent's target.
    cells: Vec<Point>,
    networks: Vec<Network>,
}

impl Rivals {
    fn without_networks(settings: &Settings, train: &Survey) -> Result<Self, Error> {
        let mut rivals =
            Self { site: Site::new(settings, train)?, cells: Vec::new(), networks: Vec::new() };
        rivals.cells =
            train.positions().into_iter().map(|position| rivals.cell(position)).collect();
        rivals.cells.sort_by(by_position);
        rivals.cells.dedup();
        Ok(rivals)
    }

    pub fn load(settings: &Settings, train: &Survey, archive: &Archive) -> Result<Self, Error> {
        let mut rivals = Self::without_networks(settings, train)?;
        for (name, widths) in NAMES.into_iter().zip(rivals.widths()) {
            rivals.networks.push(Network::load(&widths, Backend::Tuned, name, archive)?);
        }
        Ok(rivals)
    }

    fn widths(&self) -> [Vec<usize>; 2] {
        [2, self.cells.len()].map(|outputs| {
            self.site.settings().learner.widths(self.site.observer.rssi_width(), outputs)
        })
    }

    fn cell(&self, position: Point) -> Point {
        let side = 2.0 * self.site.settings().env.target_radius;
        Point::new((position.x / side).round() * side, (position.y / side).round() * side)
    }

    /// The regressor's answer and the classifier's.
    pub fn locate(&self, scan: &Scan) -> Result<[Point; 2], Error> {
        let mut input = Rows::default();
        let mut scratch = Scratch::default();
        let site = self.site.observer.general();
        input.push(self.site.observer.rssi(scan));
        let offset = self.networks[0].predict(&input, &mut scratch)?;
        let regressed = Point::new(
            site.centre.x + site.radius * f64::from(offset[0]),
            site.centre.y + site.radius * f64::from(offset[1]),
        );
        Ok([regressed, self.cells[nn::best(self.networks[1].predict(&input, &mut scratch)?)]])
    }

    /// The regressor's squared error or the classifier's cross-entropy, on scans taken at `truths`.
    fn loss(
        &self,
        rival: usize,
        outputs: &Tensor,
        truths: &[Point],
    ) -> candle_core::Result<Tensor> {
        let site = self.site.observer.general();
        let device = outputs.device();
        if rival == 0 {
            let offset = |p: &Point| {
                [p.x - site.centre.x, p.y - site.centre.y].map(|d| (d / site.radius) as f32)
            };
            let targets = Tensor::from_iter(truths.iter().flat_map(offset), device)?;
            nn::candle_nn::loss::mse(&outputs.flatten_all()?, &targets)
        } else {
            let class = |&p: &Point| {
                self.cells.partition_point(|other| by_position(other, &self.cell(p)).is_lt()) as u32
            };
            nn::candle_nn::loss::cross_entropy(
                outputs,
                &Tensor::from_iter(truths.iter().map(class), device)?,
            )
        }
    }
}

fn by_position(a: &Point, b: &Point) -> std::cmp::Ordering {
    (a.x + 0.0).total_cmp(&(b.x + 0.0)).then((a.y + 0.0).total_cmp(&(b.y + 0.0)))
}

pub(crate) fn train(settings: &Settings, workspace: &Workspace) -> Result<Archive, Error> {
    let records = &workspace.split.train.records;
    let learner = &settings.learner;
    let rivals = Rivals::without_networks(settings, &workspace.split.train)?;
    let steps = (EPOCHS_PER_ITERATION * (settings.iterations * records.len()) as f64
        / learner.batch as f64)
        .ceil() as usize;
    let mut archive = Archive::default();
    for (rival, widths) in rivals.widths().iter().enumerate() {
        let random = &mut stream(workspace.seed, NAMES[rival], 0);
        let mut network = Network::new(widths, learner.backend, random)?;
        let mut trainer = Trainer::new(&network, learner.dropout as f32)?;
        let mut input = Rows::default();
        for step in 0..steps {
            let batch: Vec<_> = records.choose_multiple(random, learner.batch).collect();
            input.clear();
            batch.iter().for_each(|record| {
                input.push(rivals.site.noisy(&rivals.site.observer.rssi(&record.scan), random))
            });
            let truths: Vec<Point> = batch.iter().map(|record| record.position).collect();
            trainer.step(&mut network, &input, learner.learning_rate, random, |outputs| {
                rivals.loss(rival, outputs, &truths)
            })?;
            (workspace.progress)((rival * steps + step) as f64 / (2 * steps) as f64);
        }
        network.save(NAMES[rival], &mut archive)?;
    }
    Ok(archive)
}

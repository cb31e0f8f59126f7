use augment::{Example, Examples, Places};
use nn::{Embedding, EmbeddingTrainer, Network, Rows, Trainer, softmax};
use rand::Rng;
use runtime::zoom::{Graph, Input, Scorer};
use survey::random::{Random, stream};

use crate::{Error, Settings};

/// The share of the steps over which the learning rate rises from zero. It then falls back to zero.
const WARM_UP: f64 = 0.05;

/// No survey gains much from more updates than this.
const MOST_STEPS: usize = 10_000;
/// More scans of a place than this teach little more.
const PLACE_SCANS: usize = 20;

/// The updates of a network: eight for each place and one for every four scans. A place of a walk gets a quarter of
/// that, or the network would learn each walk's own errors by heart. Small surveys need more.
pub(crate) fn usual_steps(places: &Places) -> usize {
    let count = places.all.len();
    let scans: usize = places.all.iter().map(|place| place.records.len().min(PLACE_SCANS)).sum();
    let for_places = ((8.0 - 6.0 * places.walked) * count as f64) as usize;
    (for_places + scans / 4).clamp((25 * count).clamp(500, 2500), MOST_STEPS)
}

/// What a network learns from. A labelled scan tells which moves from any window keep its position
/// in view, so every move teaches at once and nothing needs exploring.
pub(crate) struct Training<'a> {
    pub settings: &'a Settings,
    pub places: &'a Places<'a>,
    pub input: &'a Input,
    pub examples: &'a Examples,
    pub graph: &'a Graph,
    pub steps: usize,
}

impl Training<'_> {
    /// Trains network `number`. `tick` is told of each step, and returns whether to go on.
    pub fn run(&self, seed: u64, number: usize, tick: &impl Fn() -> bool) -> Result<Scorer, Error> {
        let Self { settings, places, input, examples, graph, steps } = *self;
        let random = &mut stream(seed, "zoom", number as u64);
        let floors = places.layout.cells().len();
        let widths = [&[input.trust.len()], &settings.hidden[..], &[settings.code]].concat();
        let mut encoder = Network::new(&widths, settings.backend, random)?;
        let mut vectors =
            Embedding::new(graph.windows.len() + floors, settings.code, settings.backend)?;
        let mut encoder_trainer = Trainer::new(&encoder, 0.0)?;
        let mut vector_trainer = EmbeddingTrainer::new(&vectors)?;
        let mut inputs = Rows::default();
        let mut choices = Rows::default();

        for step in 0..steps {
            let mut targets = Targets::default();
            inputs.clear();
            choices.clear();
            for _ in 0..settings.batch {
                let example = examples.draw(places, random);
                inputs.push(input.values(&example.readings));
                let scored = targets.add(&example, graph, floors, random);
                choices.push(scored.into_iter().map(|choice| (choice, 0.0)));
            }
            let done = (step as f64 + 0.5) / steps as f64;
            let rate =
                settings.learning_rate * (done / WARM_UP).min((1.0 - done) / (1.0 - WARM_UP));

            let codes = encoder_trainer.forward(&encoder, &inputs, random)?;
            vectors.score(codes, &mut choices)?;
            targets.loss_gradient(&mut choices);
            let gradient = vector_trainer.descend(&mut vectors, codes, &choices, rate)?;
            encoder_trainer.descend(&mut encoder, gradient, rate)?;
            if !tick() {
                return Err(Error::Stopped);
            }
        }
        Ok(Scorer::new(&encoder.weights()?, &vectors.vectors()?))
    }
}

/// The right probabilities for a batch. Each softmax is over the floors, or the moves from one window.
#[derive(Default)]
struct Targets {
    /// How many choices each softmax has.
    sizes: Vec<usize>,
    probabilities: Vec<f32>,
}

impl Targets {
    /// Adds the example's floor, and each move of one path down to its position. Returns the choices
    /// to score.
    fn add(
        &mut self,
        example: &Example,
        graph: &Graph,
        floors: usize,
        random: &mut Random,
    ) -> Vec<u32> {
        let mut choices: Vec<u32> = (graph.windows.len() as u32..).take(floors).collect();
        self.sizes.push(floors);
        self.probabilities.extend((0..floors).map(|level| f32::from(level == example.level)));
        // Windows overlap. One deserves the more, the nearer to its middle the position lies.
        let merit = |&child: &u32| {
            let child = graph.windows[child as usize];
            let off_centre = (child.radius_to(example.position) / child.radius) as f32;
            if off_centre <= 1.0 { 1.05 - off_centre } else { 0.0 }
        };
        let mut window = 0;
        loop {
            let children = graph.children(window);
            let total: f32 = children.iter().map(merit).sum();
            if total == 0.0 {
                return choices;
            }
            self.sizes.push(children.len());
            choices.extend(children);
            let mut draw = random.random::<f32>();
            for child in children {
                let share = merit(child) / total;
                if draw >= 0.0 && share > 0.0 {
                    window = *child;
                }
                draw -= share;
                self.probabilities.push(share);
            }
        }
    }

    /// Turns the scores in `choices` into the gradient of the mean cross-entropy.
    fn loss_gradient(&self, choices: &mut Rows) {
        let batch = choices.len() as f32;
        let mut predicted: Vec<f32> = choices.values_mut().map(|score| *score).collect();
        let mut rest = &mut predicted[..];
        for &size in &self.sizes {
            softmax(rest.split_off_mut(..size).unwrap_or_default());
        }
        for ((gradient, predicted), target) in
            choices.values_mut().zip(predicted).zip(&self.probabilities)
        {
            *gradient = (predicted - target) / batch;
        }
    }
}

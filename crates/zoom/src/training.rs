use dqn::{Rows, TableTrainer, Trainer, softmax};
use rand::Rng;
use survey::random::{Random, stream};

use crate::augment::{self, Example};
use crate::scorer::{Scorer, Sizes};
use crate::site::Site;
use crate::tree::Tree;
use crate::{Error, Settings};

/// The share of the steps over which the learning rate rises from zero. It then falls back to zero.
const WARM_UP: f64 = 0.05;

/// Trains network `number`. A labelled scan tells which moves from any window keep its position
/// in view, so every move teaches at once and nothing needs exploring. `tick` is told of each step,
/// and returns whether to go on.
pub(crate) fn train(
    settings: &Settings,
    site: &Site,
    tree: &Tree,
    (seed, number): (u64, usize),
    tick: &impl Fn() -> bool,
) -> Result<Scorer, Error> {
    let random = &mut stream(seed, "zoom", number as u64);
    let sizes = Sizes::of(site, tree);
    let mut scorer = Scorer::new(settings, sizes, random)?;
    let mut encoder = Trainer::new(&scorer.encoder, 0.0)?;
    let mut table = TableTrainer::new(&scorer.choices)?;
    let (mut inputs, mut choices, mut lesson) =
        (Rows::default(), Rows::default(), Lesson::default());

    let steps = settings.steps_for(site);
    for step in 0..steps {
        inputs.clear();
        choices.clear();
        lesson.clear();
        for _ in 0..settings.batch {
            let example = augment::draw(site, settings, random);
            inputs.push(site.values(&example.readings));
            choices.push(
                lesson.add(&example, tree, sizes, random).into_iter().map(|choice| (choice, 0.0)),
            );
        }
        let done = (step as f64 + 0.5) / steps as f64;
        let rate = settings.learning_rate * (done / WARM_UP).min((1.0 - done) / (1.0 - WARM_UP));

        let codes = encoder.forward(&scorer.encoder, &inputs, random)?;
        scorer.choices.score(codes, &mut choices)?;
        lesson.grade(&mut choices);
        let gradient = table.descend(&mut scorer.choices, codes, &choices, rate)?;
        encoder.descend(&mut scorer.encoder, gradient, rate)?;
        if !tick() {
            return Err(Error::Stopped);
        }
    }
    Ok(scorer)
}

/// The questions of a batch, each a choice among floors or moves, and their right answers.
#[derive(Default)]
struct Lesson {
    /// How many choices each question has.
    questions: Vec<usize>,
    /// The right probability of each choice.
    answers: Vec<f32>,
}

impl Lesson {
    fn clear(&mut self) {
        self.questions.clear();
        self.answers.clear();
    }

    /// Asks for the example's floor, and for each move of one path down to its position. Returns
    /// the choices to score.
    fn add(
        &mut self,
        example: &Example,
        tree: &Tree,
        sizes: Sizes,
        random: &mut Random,
    ) -> Vec<u32> {
        let mut choices: Vec<u32> = (sizes.windows as u32..).take(sizes.levels).collect();
        self.questions.push(sizes.levels);
        self.answers.extend((0..sizes.levels).map(|level| f32::from(level == example.level)));
        let mut window = 0;
        loop {
            // Windows overlap. One deserves the more, the nearer to its middle the position lies.
            let merit = |child: u32| {
                let child = tree.windows[child as usize];
                let off_centre = (child.radius_to(example.position) / child.radius) as f32;
                if off_centre <= 1.0 { 1.05 - off_centre } else { 0.0 }
            };
            let children = tree.children(window);
            let total: f32 = children.clone().map(merit).sum();
            if total == 0.0 {
                return choices;
            }
            self.questions.push(children.clone().count());
            let mut draw = random.random::<f32>();
            for child in children {
                let share = merit(child) / total;
                if draw >= 0.0 && share > 0.0 {
                    window = child;
                }
                draw -= share;
                choices.push(child);
                self.answers.push(share);
            }
        }
    }

    /// Turns the scores in `choices` into the gradient of the mean cross-entropy.
    fn grade(&self, choices: &mut Rows) {
        let batch = choices.len() as f32;
        let mut scores: Vec<f32> = choices.values_mut().map(|score| *score).collect();
        let mut rest = &mut scores[..];
        for &count in &self.questions {
            softmax(rest.split_off_mut(..count).unwrap_or_default());
        }
        for ((gradient, chance), answer) in choices.values_mut().zip(scores).zip(&self.answers) {
            *gradient = (chance - answer) / batch;
        }
    }
}

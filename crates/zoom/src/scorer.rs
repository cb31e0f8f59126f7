use belief::Layout;
use nn::{Backend, Embedding, Entry, Network, Rows, Scratch, softmax};
use store::Archive;
use survey::random::Random;

use crate::graph::Graph;
use crate::input::Input;
use crate::{Error, Settings};

/// The sizes that a survey gives the network.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub access_points: usize,
    pub windows: usize,
    pub levels: usize,
}

impl Sizes {
    pub fn of(input: &Input, graph: &Graph, layout: &Layout) -> Self {
        Self {
            access_points: input.trust.len(),
            windows: graph.windows.len(),
            levels: layout.levels().len(),
        }
    }
}

/// The network. It encodes a scan once; a move's score is then the dot product of that code with a
/// vector learned for the window that the move leads to. Floors are scored in the same way.
pub(crate) struct Scorer {
    pub encoder: Network,
    /// A row for each window, then for each floor.
    pub choices: Embedding,
}

fn widths(settings: &Settings, sizes: Sizes) -> Vec<usize> {
    [&[sizes.access_points], &settings.hidden[..], &[settings.code]].concat()
}

impl Scorer {
    pub fn new(settings: &Settings, sizes: Sizes, random: &mut Random) -> Result<Self, Error> {
        let encoder = Network::new(&widths(settings, sizes), settings.backend, random)?;
        let choices =
            Embedding::new(sizes.windows + sizes.levels, settings.code, settings.backend)?;
        Ok(Self { encoder, choices })
    }

    pub fn load_all(
        settings: &Settings,
        sizes: Sizes,
        archive: &mut Archive,
    ) -> Result<Vec<Self>, Error> {
        let (widths, choices) = (widths(settings, sizes), sizes.windows + sizes.levels);
        let load = |number: usize| {
            Ok(Self {
                encoder: Network::load(
                    &widths,
                    Backend::Tuned,
                    &format!("encoder{number}"),
                    archive,
                )?,
                choices: Embedding::load(
                    choices,
                    settings.code,
                    Backend::Tuned,
                    &format!("choices{number}"),
                    archive,
                )?,
            })
        };
        (0..settings.networks).map(load).collect()
    }

    pub fn save(&self, number: usize, archive: &mut Archive) -> Result<(), Error> {
        self.encoder.save(&format!("encoder{number}"), archive)?;
        Ok(self.choices.save(&format!("choices{number}"), archive)?)
    }

    /// Searches from the whole site down, and follows the `beam` likeliest windows at each depth.
    /// Returns the smallest windows with their probabilities, and the probability of each floor.
    pub fn search(
        &self,
        graph: &Graph,
        levels: usize,
        input: &[Entry],
        beam: usize,
    ) -> Result<(Vec<Entry>, Vec<f32>), Error> {
        let (mut rows, mut scratch) = (Rows::default(), Scratch::default());
        rows.push(input.iter().copied());
        let code = self.encoder.predict(&rows, &mut scratch)?;
        let mut score = |choices: &mut dyn Iterator<Item = u32>| {
            rows.clear();
            rows.push(choices.map(|choice| (choice, 0.0)));
            self.choices
                .score(code, &mut rows)
                .map(|()| rows.values_mut().map(|score| *score).collect::<Vec<f32>>())
        };
        let mut floors = score(&mut (graph.windows.len() as u32..).take(levels))?;
        softmax(&mut floors);

        let (mut open, mut ends) = (vec![(0, 1.0)], Vec::new());
        while !open.is_empty() {
            let mut scores =
                score(&mut open.iter().flat_map(|&(window, _)| graph.children(window)).copied())?;
            let (mut rest, mut next) = (&mut scores[..], Vec::new());
            for (window, chance) in open {
                let moves = rest.split_off_mut(..graph.children(window).len()).unwrap_or_default();
                softmax(moves);
                ends.extend(moves.is_empty().then_some((window, chance)));
                next.extend(
                    graph
                        .children(window)
                        .iter()
                        .zip(moves)
                        .map(|(&child, share)| (child, chance * *share)),
                );
            }
            next.sort_by_key(|&(window, _)| window);
            open = next
                .chunk_by(|a, b| a.0 == b.0)
                .map(|paths| (paths[0].0, paths.iter().map(|path| path.1).sum()))
                .collect();
            if open.len() > beam {
                open.select_nth_unstable_by(beam, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
                open.truncate(beam);
            }
        }
        Ok((ends, floors))
    }
}

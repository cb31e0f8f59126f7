use dqn::{Backend, Entry, Network, Rows, Scratch, Table, softmax};
use store::Archive;
use survey::random::Random;

use crate::site::Site;
use crate::tree::Tree;
use crate::{Error, Settings};

/// The sizes that a survey gives the network.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub access_points: usize,
    pub windows: usize,
    pub levels: usize,
}

impl Sizes {
    pub fn of(site: &Site, tree: &Tree) -> Self {
        Self {
            access_points: site.trust.len(),
            windows: tree.windows.len(),
            levels: site.levels.len(),
        }
    }
}

/// The network. It encodes a scan once; a move's score is then the dot product of that code with a
/// vector learned for the window that the move leads to. Floors are scored in the same way.
pub(crate) struct Scorer {
    pub encoder: Network,
    /// A row for each window, then for each floor.
    pub choices: Table,
}

fn widths(settings: &Settings, sizes: Sizes) -> Vec<usize> {
    [&[sizes.access_points], &settings.hidden[..], &[settings.code]].concat()
}

impl Scorer {
    pub fn new(settings: &Settings, sizes: Sizes, random: &mut Random) -> Result<Self, Error> {
        let encoder = Network::new(&widths(settings, sizes), Backend::Tuned, random)?;
        Ok(Self { encoder, choices: Table::new(sizes.windows + sizes.levels, settings.code)? })
    }

    pub fn load(
        settings: &Settings,
        sizes: Sizes,
        number: usize,
        archive: &Archive,
    ) -> Result<Self, Error> {
        let encoder = Network::load(
            &widths(settings, sizes),
            Backend::Tuned,
            &format!("encoder{number}"),
            archive,
        )?;
        let choices = Table::load(
            sizes.windows + sizes.levels,
            settings.code,
            &format!("choices{number}"),
            archive,
        )?;
        Ok(Self { encoder, choices })
    }

    pub fn save(&self, number: usize, archive: &mut Archive) -> Result<(), Error> {
        self.encoder.save(&format!("encoder{number}"), archive)?;
        Ok(self.choices.save(&format!("choices{number}"), archive)?)
    }

    /// Searches from the whole site down, and follows the `beam` likeliest windows at each depth.
    /// Returns the smallest windows with their probabilities, and the probability of each floor.
    pub fn search(
        &self,
        tree: &Tree,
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
        let mut floors = score(&mut (tree.windows.len() as u32..).take(levels))?;
        softmax(&mut floors);

        let (mut open, mut ends) = (vec![(0, 1.0)], Vec::new());
        while !open.is_empty() {
            let mut scores =
                score(&mut open.iter().flat_map(|&(window, _)| tree.children(window)))?;
            let (mut rest, mut next) = (&mut scores[..], Vec::new());
            for (window, chance) in open {
                let moves = rest.split_off_mut(..tree.children(window).count()).unwrap_or_default();
                softmax(moves);
                ends.extend(moves.is_empty().then_some((window, chance)));
                next.extend(
                    tree.children(window).zip(moves).map(|(child, share)| (child, chance * *share)),
                );
            }
            next.sort_by_key(|&(window, _)| window);
            open = next
                .chunk_by(|a, b| a.0 == b.0)
                .map(|paths| (paths[0].0, paths.iter().map(|path| path.1).sum()))
                .collect();
            open.sort_by(|a, b| b.1.total_cmp(&a.1));
            open.truncate(beam);
        }
        Ok((ends, floors))
    }
}

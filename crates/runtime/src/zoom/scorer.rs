use kernels::{Entry, Panels, Rows, Width, softmax};
use store::Archive;

use super::Graph;
use crate::Layers;

/// A network. It encodes a scan once; a move's score is then the dot product of that code with a
/// vector learned for the window that the move leads to. Floors are scored in the same way.
pub struct Scorer {
    /// From a scan to its code.
    pub encoder: Layers,
    /// A row for each window, then for each floor.
    pub choices: Panels,
}

impl Scorer {
    /// Takes networks for so many `access_points` and `choices` out of the `archive`.
    pub fn load_all(
        access_points: usize,
        choices: usize,
        archive: &mut Archive,
    ) -> Result<Vec<Self>, store::Error> {
        let mut scorers = Vec::new();
        while scorers.is_empty() || archive.has(&format!("choices{}", scorers.len())) {
            let encoder =
                Layers::load(&format!("encoder{}", scorers.len()), access_points, archive)?;
            let vectors = archive.take_finite(&format!("choices{}", scorers.len()))?;
            store::Error::unless(vectors.len() == choices * encoder.outputs(), "choices")?;
            scorers.push(Self { choices: Panels::of(&vectors, encoder.outputs()), encoder });
        }
        Ok(scorers)
    }

    pub(super) fn save_all(scorers: &[Self], archive: &mut Archive) {
        for (number, scorer) in scorers.iter().enumerate() {
            scorer.encoder.save(&format!("encoder{number}"), archive);
            archive.put(&format!("choices{number}"), &scorer.choices.row_major());
        }
    }

    /// Searches from the whole site down, and follows the `beam` likeliest windows at each depth.
    /// Returns the smallest windows with their probabilities, and the probability of each floor.
    pub(super) fn search(
        &self,
        graph: &Graph,
        input: &[Entry],
        beam: usize,
    ) -> (Vec<Entry>, Vec<f32>) {
        let code = self.encoder.predict(input.iter().copied());
        let floors = graph.windows.len() as u32..self.choices.shape().rows as u32;
        let mut floors = self.scores(&code, floors);
        softmax(&mut floors);

        let mut open: Vec<Entry> = vec![(0, 1.0)];
        let mut ends = Vec::new();
        while !open.is_empty() {
            let children = open.iter().flat_map(|&(window, _)| graph.children(window));
            let mut scores = self.scores(&code, children.copied());
            let mut rest = &mut scores[..];
            let mut next: Vec<Entry> = Vec::new();
            for (window, chance) in open {
                let children = graph.children(window);
                let moves = rest.split_off_mut(..children.len()).unwrap_or_default();
                softmax(moves);
                ends.extend(moves.is_empty().then_some((window, chance)));
                next.extend(
                    children.iter().zip(moves).map(|(&child, share)| (child, chance * *share)),
                );
            }
            // Paths meet again, and their probabilities then add up.
            next.sort_by_key(|&(window, _)| window);
            let sum = |paths: &[Entry]| (paths[0].0, paths.iter().map(|path| path.1).sum());
            open = next.chunk_by(|a, b| a.0 == b.0).map(sum).collect();
            if open.len() > beam {
                open.select_nth_unstable_by(beam, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
                open.truncate(beam);
            }
        }
        (ends, floors)
    }

    fn scores(&self, code: &[f32], choices: impl Iterator<Item = u32>) -> Vec<f32> {
        let mut rows = Rows::default();
        rows.push(choices.map(|choice| (choice, 0.0)));
        kernels::scores(
            Width::widest(),
            self.choices.shape(),
            self.choices.values(),
            code,
            &mut rows,
        );
        rows.entries().iter().map(|entry| entry.1).collect()
    }
}

use kernels::{Entry, Panels, Rows, Width, softmax};
use store::Archive;

use super::{Graph, coarse};
use crate::Layers;

/// A network. It encodes a scan once; a move's score is then the dot product of that code with a
/// vector learned for the window that the move leads to. Floors are scored in the same way.
pub struct Scorer {
    /// From a scan to its code.
    encoder: Layers,
    /// A row for each window, then for each floor.
    choices: Panels,
}

impl Scorer {
    /// From the layers of its `encoder`, and a row of `choices` for each window and then for each floor. The weights are
    /// rounded to a byte each, as they are stored, which changes no error measurably.
    pub fn new(encoder: &[Panels], choices: &Panels) -> Self {
        Self {
            encoder: Layers(encoder.iter().map(coarse::rounded).collect()),
            choices: coarse::rounded(choices),
        }
    }

    pub(super) fn is_stored(number: usize, archive: &Archive) -> bool {
        archive.has(&format!("network{number}.choices"))
    }

    /// Takes network `number`, for so many `inputs` and `choices`, out of the `archive`.
    pub(super) fn load(
        number: usize,
        mut inputs: usize,
        choices: usize,
        archive: &mut Archive,
    ) -> Result<Self, store::Error> {
        let mut layers = Vec::new();
        while layers.is_empty() || archive.has(&format!("network{number}.{}", layers.len())) {
            let bytes = archive.take(&format!("network{number}.{}", layers.len()))?;
            let layer = coarse::unpack(&bytes, inputs + 1)?;
            inputs = layer.shape().columns;
            layers.push(layer);
        }
        let choices = coarse::unpack(&archive.take(&format!("network{number}.choices"))?, choices)?;
        store::Error::unless(choices.shape().columns == inputs, "choices")?;
        Ok(Self { encoder: Layers(layers), choices })
    }

    pub(super) fn save(&self, number: usize, archive: &mut Archive) {
        for (depth, layer) in self.encoder.0.iter().enumerate() {
            archive.put(&format!("network{number}.{depth}"), &coarse::pack(layer));
        }
        archive.put(&format!("network{number}.choices"), &coarse::pack(&self.choices));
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
